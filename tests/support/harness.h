/* The frame of a CUnit test program, and checks that print the values they compared. */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include <stdbool.h>
#include <stddef.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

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

/* Names the case that a loop has reached, for the reports of the checks that follow. */
void context(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A failed CHECK is recorded and the test goes on; a failed REQUIRE ends it. */
#define CHECK(condition) check_equal(!!(condition), 1, #condition, __FILE__, __LINE__)
#define CHECK_EQ(got, want)                                                                        \
    check_equal((long long)(got), (long long)(want), #got, __FILE__, __LINE__)
#define REQUIRE(condition) ((condition) ? (void)0 : end_test(#condition, __FILE__, __LINE__))
#define REQUIRE_EQ(got, want) (CHECK_EQ(got, want) ? (void)0 : end_test(#got, __FILE__, __LINE__))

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

bool check_equal(long long got, long long want, const char *text, const char *file, int line);
bool check_refused(long long got, long long want, const char *text, const char *file, int line);
bool check_silent(long long got, long long want, const char *text, const char *file, int line);
_Noreturn void end_test(const char *text, const char *file, int line);

#endif
