/* A series for people and for programs. Both forms have the same facts. */
#include "series_report.h"

#include "../common/console.h"
#include "cells.h"

static const struct {
    const char *name, *remark;
} roles[] = {
    [NO_ROLE] = {NULL, ""},
    [IS_TAKEN] = {"restart", ""},
    [IS_PASSED_OVER] = {"passed over", ", is damaged"},
    [IS_LEFT] = {"left", ", does not count and will be set aside"},
    [IS_UNCOMMITTED] = {"pending", ", is not committed"},
};

const char *role_name(enum role role)
{
    return roles[role].name;
}

/* NULL if it is not known: a refusal may be that of a record which cannot be read. */
static const char *record_state(const struct peek *peek)
{
    if (peek->has_damaged_record)
        return "damaged";
    return peek->has_record ? "sound" : peek->refusal.code ? NULL : "absent";
}

static void print_restart(const struct peek *peek)
{
    if (peek->refusal.code)
        console_line(stdout, "  a restart would be refused: %s", peek->refusal.text);
    else if (peek->restart >= 0)
        console_line(stdout, "  a restart takes step %" PRId64, peek->restart);
    else
        console_line(stdout, "  a restart finds no checkpoint here");
    if (peek->may_have_local)
        console_line(stdout, "  the nodes' own disks may have newer checkpoints");
}

static void print_writer(const struct peek *peek)
{
    const struct process_name *process = &peek->writer.process;
    if (!peek->writer.id)
        console_line(stdout, "  no job is writing");
    else if (peek->writer_is_dead)
        console_line(stdout, "  no job is writing: process %" PRId64 " on %s has died",
                     process->pid, process->host);
    else
        console_line(stdout,
                     "  a job is writing, unless it was killed: process %" PRId64 " on %s%s%s",
                     process->pid, process->host, peek->writer_since ? ", since " : "",
                     peek->writer_since ? local_time(peek->writer_since).text : "");
}

void print_series_text(const struct series_facts *series)
{
    const struct peek *peek = &series->peek;
    int width = 0;
    for_each_item (const struct step_facts, it, series->steps)
        width = (int)strlen(number_or(it->step, "").text); /* the last is the widest */

    console_line(stdout, "series %s:", series->folder);
    for_each_item (const struct step_facts, it, series->steps)
        console_line(stdout, "  step %*" PRId64 ", written %s%s", width, it->step,
                     local_time(it->written).text, roles[it->role].remark);
    for_each_item (const struct aside_facts, it, series->asides)
        console_line(stdout, "  set aside in %s: %s in %" PRId64 " file%s", it->name,
                     size_of(it->size).text, it->files, it->files == 1 ? "" : "s");
    if (series->steps.size && !peek->has_record && record_state(peek))
        console_line(stdout, "  the record is %s, so the checkpoint that was written last counts",
                     record_state(peek));
    print_restart(peek);
    print_writer(peek);
}

static bool print_steps_json(const struct buffer *list)
{
    const struct step_facts *steps = (const void *)list->data;
    bool ok = true;
    fputs("\"steps\": [", stdout);
    for (size_t i = 0; i < list->size / sizeof *steps; i++) {
        printf("%s{\"step\": %" PRId64 ", ", i ? ", " : "", steps[i].step);
        ok &= print_json_text("role", role_name(steps[i].role));
        printf("\"written\": %" PRId64 "}", steps[i].written);
    }
    fputs("], ", stdout);
    return ok;
}

static bool print_asides_json(const struct buffer *list)
{
    const struct aside_facts *asides = (const void *)list->data;
    bool ok = true;
    fputs("\"set_aside\": [", stdout);
    for (size_t i = 0; i < list->size / sizeof *asides; i++) {
        fputs(i ? ", {" : "{", stdout);
        ok &= print_json_text("name", asides[i].name);
        printf("\"size\": %" PRId64 ", \"files\": %" PRId64 "}", asides[i].size, asides[i].files);
    }
    fputs("], ", stdout);
    return ok;
}

static bool print_writer_json(const struct peek *peek)
{
    if (!peek->writer.id) {
        fputs("\"writer\": null", stdout);
        return true;
    }
    fputs("\"writer\": {", stdout);
    bool ok = print_json_text("host", peek->writer.process.host);
    printf("\"pid\": %" PRId64 ", \"since\": %s, \"dead\": %s}", peek->writer.process.pid,
           number_or(peek->writer_since ? peek->writer_since : -1, "null").text,
           peek->writer_is_dead ? "true" : "false");
    return ok;
}

bool print_series_json(const struct series_facts *series)
{
    const struct peek *peek = &series->peek;
    bool ok = print_json_text("name", series->folder);
    ok &= print_json_text("record", record_state(peek));
    printf("\"restart\": %s, ", number_or(peek->restart, "null").text);
    ok &= print_json_text("refusal", peek->refusal.code ? peek->refusal.text : NULL);
    ok &= print_steps_json(&series->steps);
    ok &= print_asides_json(&series->asides);
    return print_writer_json(peek) && ok;
}
