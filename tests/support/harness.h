/* The frame of a CUnit test program, and checks of what a call prints. */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include <stdbool.h>
#include <stddef.h>

#include "check.h"

struct test {
    const char *name;
    void (*run)(void);
};

/* clang-format off */
#define TEST(function) {#function, function}
/* clang-format on */

/* Runs the tests, or the one named by argv[1], and returns the exit status. They run in a scratch
 * folder that is emptied after each, and a test that leaves a descriptor open has failed. */
int run_tests(const struct test *tests, int count, int argc, char **argv);

/* Defines main. */
#define RUN_TESTS(...)                                                                             \
    int main(int argc, char **argv)                                                                \
    {                                                                                              \
        static const struct test tests[] = {__VA_ARGS__};                                          \
        return run_tests(tests, COUNT(tests), argc, argv);                                         \
    }

/* The call returns `result` and says why in one line on stderr, which sion_last_error repeats. */
#define CHECK_REFUSED(call, result)                                                                \
    (capture_output(), check_refused((long long)(call), result, #call, __FILE__, __LINE__))

/* The call returns `result` and prints nothing. */
#define CHECK_SILENT(call, result)                                                                 \
    (capture_output(), check_silent((long long)(call), result, #call, __FILE__, __LINE__))

/* Diverts stdout and stderr until captured_output, whose text lasts until the next capture. */
void capture_output(void);
const char *captured_output(void);

int open_descriptors(void);

bool check_refused(long long got, long long want, const char *text, const char *file, int line);
bool check_silent(long long got, long long want, const char *text, const char *file, int line);

#endif
