/* A table for people and JSON for programs. Both are printed as the containers come. */
#include "listing.h"

#include <stdio.h>

#include "../common/console.h"
#include "../common/tool.h"
#include "format/index.h"

#define ROW "%7s %7s %5s  %-13s  %-10s %8s  %s"

static const char *const states[] = {
    [IS_CLOSED] = "closed",     [IS_REPAIRED] = "repaired",      [IS_DAMAGED] = "damaged",
    [IS_UNCLOSED] = "unclosed", [LACKS_FILES] = "files missing", [IS_PENDING] = "pending",
};

static const char *const protections[SCHEMES] = {
    [NO_REDUNDANCY] = "none", [BUDDY] = "buddy", [PARITY] = "parity"};

struct cell {
    char text[32];
};

static struct cell number_or(int64_t number, const char *unknown)
{
    struct cell cell;
    if (number < 0)
        snprintf(cell.text, sizeof cell.text, "%s", unknown);
    else
        snprintf(cell.text, sizeof cell.text, "%" PRId64, number);
    return cell;
}

static struct cell size_of(int64_t bytes)
{
    struct cell cell = number_or(bytes, "");
    double size = (double)bytes;
    for (const char *unit = "KMGTPE"; size >= 1024; unit++) {
        size /= 1024;
        snprintf(cell.text, sizeof cell.text, "%.1f%c", size, *unit);
    }
    return cell;
}

static void print_row(const char *name, const struct container_facts *it)
{
    struct cell protection = {"none"};
    if (it->scheme)
        snprintf(protection.text, sizeof protection.text, "%s=%d", protections[it->scheme],
                 it->layers);
    console_line(stdout, ROW, size_of(it->size).text, number_or(it->tasks, "?").text,
                 number_or(it->files, "?").text, states[it->state], protection.text,
                 number_or(it->step, "-").text, name);
}

/* JSON is Unicode and a name is any bytes. So a name that has to be escaped is also given in hex.
 */
static bool print_name(const char *name)
{
    char *shown = console_escape(name);
    if (!shown)
        return tool_fail("%s: %s", name, strerror(ENOMEM));
    fputs("\"name\": \"", stdout);
    for (const char *at = shown; *at; at++)
        printf("%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
    if (strcmp(shown, name) != 0) {
        fputs("\", \"name_hex\": \"", stdout);
        for (const char *at = name; *at; at++)
            printf("%02x", (unsigned char)*at);
    }
    fputs("\", ", stdout);
    free(shown);
    return true;
}

bool listing_add(struct listing *listing, const char *name, const struct container_facts *facts)
{
    bool is_first = !listing->count++;
    if (!listing->as_json) {
        if (is_first)
            console_line(stdout, ROW, "SIZE", "TASKS", "FILES", "STATE", "PROTECTION", "STEP",
                         "NAME");
        print_row(name, facts);
        return true;
    }
    fputs(is_first ? "[\n{" : ",\n{", stdout);
    bool ok = print_name(name);
    printf("\"size\": %" PRId64 ", \"allocated\": %" PRId64 ", \"tasks\": %s, \"files\": %s"
           ", \"missing\": %" PRId64 ", \"state\": \"%s\", \"protection\": \"%s\", \"layers\": %d, "
           "\"step\": %s, \"written\": %" PRId64 "}",
           facts->size, facts->allocated, number_or(facts->tasks, "null").text,
           number_or(facts->files, "null").text, facts->missing, states[facts->state],
           protections[facts->scheme], facts->layers, number_or(facts->step, "null").text,
           facts->written);
    return ok;
}

void listing_end(const struct listing *listing)
{
    if (listing->as_json)
        puts(listing->count ? "\n]" : "[]");
}
