/* Puts a failed check into words, and hands it to the runner of the tests. */
#include "check.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "sion.h"

static _Thread_local char current_case[256];

/* On stdout, since a fuzzer closes stderr. */
static void abort_on_failure(bool passed, bool fatal, const char *report, const char *file,
                             int line)
{
    (void)fatal;
    if (passed)
        return;
    printf("%s:%d: %s\n", file, line, report);
    (void)fflush(stdout);
    abort();
}

static check_reporter *current_reporter = abort_on_failure;

void report_checks_to(check_reporter *reporter)
{
    current_reporter = reporter ? reporter : abort_on_failure;
}

void at_case(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(current_case, sizeof current_case, format, arguments);
    va_end(arguments);
}

static void report_failure(bool fatal, const char *text, const char *detail, const char *file,
                           int line)
{
    char report[1280];
    snprintf(report, sizeof report, "%.300s: %.400s [%s]. Last error: %.300s", text, detail,
             current_case, sion_last_error());
    current_reporter(false, fatal, report, file, line);
}

bool check_that(bool passed, const char *text, const char *detail, const char *file, int line)
{
    if (passed)
        current_reporter(true, false, "", file, line);
    else
        report_failure(false, text, detail, file, line);
    return passed;
}

bool check_equal(long long got, long long want, const char *text, const char *file, int line)
{
    char detail[64] = "";
    if (got != want)
        snprintf(detail, sizeof detail, "got %lld, want %lld", got, want);
    return check_that(got == want, text, detail, file, line);
}

void end_test(const char *text, const char *file, int line)
{
    report_failure(true, text, "the test cannot go on", file, line);
    abort();
}
