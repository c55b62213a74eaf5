/* Single values as sionls prints them. */
#include "cells.h"

#include <stdio.h>

#include "../common/console.h"
#include "../common/tool.h"

struct cell number_or(int64_t number, const char *unknown)
{
    struct cell cell;
    if (number < 0)
        snprintf(cell.text, sizeof cell.text, "%s", unknown);
    else
        snprintf(cell.text, sizeof cell.text, "%" PRId64, number);
    return cell;
}

struct cell size_of(int64_t bytes)
{
    struct cell cell = number_or(bytes, "");
    double size = (double)bytes;
    for (const char *unit = "KMGTPE"; size >= 1024; unit++) {
        size /= 1024;
        snprintf(cell.text, sizeof cell.text, "%.1f%c", size, *unit);
    }
    return cell;
}

struct cell local_time(int64_t seconds_since_1970)
{
    struct cell cell;
    struct tm parts;
    if (!localtime_r(&(time_t){seconds_since_1970}, &parts) ||
        !strftime(cell.text, sizeof cell.text, "%F %T", &parts))
        return (struct cell){"?"};
    return cell;
}

bool print_json_text(const char *member, const char *text)
{
    if (!text) {
        printf("\"%s\": null, ", member);
        return true;
    }
    char *shown = console_escape(text);
    if (!shown)
        return tool_fail("%s: %s", text, strerror(ENOMEM));
    printf("\"%s\": \"", member);
    for (const char *at = shown; *at; at++)
        printf("%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
    if (strcmp(shown, text) != 0) {
        printf("\", \"%s_hex\": \"", member);
        for (const char *at = text; *at; at++)
            printf("%02x", (unsigned char)*at);
    }
    fputs("\", ", stdout);
    free(shown);
    return true;
}
