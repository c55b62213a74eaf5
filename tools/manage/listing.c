/* A table for people and JSON for programs. Both are printed as the containers come. */
#include "listing.h"

#include <stdio.h>

#include "../common/console.h"
#include "cells.h"
#include "format/index.h"
#include "series_report.h"

#define ROW "%7s %7s %5s  %-13s  %-10s %8s  %s"

static const char *const states[] = {
    [IS_CLOSED] = "closed",     [IS_REPAIRED] = "repaired",      [IS_DAMAGED] = "damaged",
    [IS_UNCLOSED] = "unclosed", [LACKS_FILES] = "files missing", [IS_PENDING] = "pending",
};

static const char *const protections[SCHEMES] = {
    [NO_REDUNDANCY] = "none", [BUDDY] = "buddy", [PARITY] = "parity"};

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

static void begin_object(struct listing *listing)
{
    fputs(listing->count++ ? ",\n{" : "[\n{", stdout);
}

bool listing_add(struct listing *listing, const char *name, const struct container_facts *facts,
                 enum role role)
{
    if (listing->only_series)
        return true;
    if (!listing->as_json) {
        if (!listing->count++)
            console_line(stdout, ROW, "SIZE", "TASKS", "FILES", "STATE", "PROTECTION", "STEP",
                         "NAME");
        print_row(name, facts);
        return true;
    }
    begin_object(listing);
    bool ok = print_json_text("name", name);
    printf("\"size\": %" PRId64 ", \"allocated\": %" PRId64 ", \"tasks\": %s, \"files\": %s"
           ", \"missing\": %" PRId64 ", \"state\": \"%s\", \"protection\": \"%s\", \"layers\": %d, "
           "\"step\": %s, ",
           facts->size, facts->allocated, number_or(facts->tasks, "null").text,
           number_or(facts->files, "null").text, facts->missing, states[facts->state],
           protections[facts->scheme], facts->layers, number_or(facts->step, "null").text);
    ok &= print_json_text("role", role_name(role));
    printf("\"written\": %" PRId64 "}", facts->written);
    return ok;
}

bool listing_add_series(struct listing *listing, const struct series_facts *series)
{
    bool ok = true;
    if (!listing->as_json) {
        print_series_text(series);
    } else if (listing->only_series) {
        begin_object(listing);
        ok = print_series_json(series);
        putchar('}');
    }
    return ok;
}

void listing_end(const struct listing *listing)
{
    if (listing->as_json)
        puts(listing->count ? "\n]" : "[]");
}
