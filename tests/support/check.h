/* The one way in which the C tests assert. Any thread may make a check. */
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include <stdbool.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* A failed CHECK is reported and the test goes on; a failed REQUIRE ends it. A task of a team uses
 * CHECK, since the others may be waiting for it. */
#define CHECK(condition) check_equal(!!(condition), 1, #condition, __FILE__, __LINE__)
#define CHECK_EQ(got, want)                                                                        \
    check_equal((long long)(got), (long long)(want), #got, __FILE__, __LINE__)
#define REQUIRE(condition) ((condition) ? (void)0 : end_test(#condition, __FILE__, __LINE__))
#define REQUIRE_EQ(got, want) (CHECK_EQ(got, want) ? (void)0 : end_test(#got, __FILE__, __LINE__))

/* Names the case that this thread has reached, for the reports of the checks that follow. */
void at_case(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The runner of a program's tests takes the outcome of each check here. With NULL, a failure is
 * printed on stdout and aborts the program. So does a fatal one from which the runner returns. */
typedef void check_reporter(bool passed, bool fatal, const char *report, const char *file,
                            int line);
void report_checks_to(check_reporter *reporter);

bool check_that(bool passed, const char *text, const char *detail, const char *file, int line);
bool check_equal(long long got, long long want, const char *text, const char *file, int line);
_Noreturn void end_test(const char *text, const char *file, int line);

#endif
