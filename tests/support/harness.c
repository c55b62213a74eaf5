/* Runs tests under CUnit, each in an empty folder. */
#include "harness.h"

#include <CUnit/Basic.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sion.h"

enum { MAX_TEXT = 16384, MAX_DESCRIPTOR = 256 };

static int descriptors_before;
static int real_stdout, real_stderr, capture;

static void report_to_cunit(bool passed, bool fatal, const char *report, const char *file, int line)
{
    CU_assertImplementation(passed, (unsigned)line, report, file, "", fatal);
}

static void direct_output(int out, int err)
{
    fflush(stdout);
    fflush(stderr);
    if (dup2(out, STDOUT_FILENO) < 0 || dup2(err, STDERR_FILENO) < 0)
        abort();
}

void capture_output(void)
{
    REQUIRE(ftruncate(capture, 0) == 0);
    direct_output(capture, capture);
}

const char *captured_output(void)
{
    static char text[MAX_TEXT];
    direct_output(real_stdout, real_stderr);
    ssize_t length = pread(capture, text, sizeof text - 1, 0);
    REQUIRE(length >= 0);
    text[length] = '\0';
    return text;
}

bool check_refused(long long got, long long want, const char *text, const char *file, int line)
{
    const char *output = captured_output();
    const char *start = "SION_ERROR_RETURN on rank ";
    char result[32];
    snprintf(result, sizeof result, ", rc=%lld: ", want);
    bool explained = strncmp(output, start, strlen(start)) == 0 && strstr(output, result) &&
                     strchr(output, '\n') == output + strlen(output) - 1 && *sion_last_error() &&
                     strstr(output, sion_last_error());
    return check_equal(got, want, text, file, line) &&
           check_that(explained, text, *output ? output : "no message", file, line);
}

bool check_silent(long long got, long long want, const char *text, const char *file, int line)
{
    const char *output = captured_output();
    return check_that(!*output, text, output, file, line) &&
           check_equal(got, want, text, file, line);
}

int open_descriptors(void)
{
    int count = 0;
    for (int fd = 0; fd < MAX_DESCRIPTOR; fd++)
        count += fcntl(fd, F_GETFD) >= 0;
    return count;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    return walk->level > 0 ? remove(path) : 0;
}

static void set_up(void)
{
    at_case("%s", "");
    descriptors_before = open_descriptors();
}

static void tear_down(void)
{
    CHECK_EQ(open_descriptors(), descriptors_before);
    CHECK_EQ(nftw(".", remove_entry, 16, FTW_DEPTH | FTW_PHYS), 0);
}

/* Defined only under the sanitizers, whose reports must not vanish into the capture. */
void __sanitizer_set_report_fd(void *fd) __attribute__((weak));

static bool prepare_capture(void)
{
    real_stdout = dup(STDOUT_FILENO);
    real_stderr = dup(STDERR_FILENO);
    if (__sanitizer_set_report_fd)
        __sanitizer_set_report_fd((void *)(intptr_t)real_stderr);
    capture = open("output", O_RDWR | O_CREAT | O_APPEND, 0600);
    return real_stdout >= 0 && real_stderr >= 0 && capture >= 0 && unlink("output") == 0;
}

int run_tests(const struct test *tests, int count, int argc, char **argv)
{
    char scratch[] = "/tmp/sion-test.XXXXXX";
    if (!mkdtemp(scratch) || chdir(scratch) != 0 || !prepare_capture() ||
        CU_initialize_registry() != CUE_SUCCESS) {
        perror(argv[0]);
        return EXIT_FAILURE;
    }
    setvbuf(stdout, NULL, _IONBF, 0); /* so that the log of a crash names the test */
    report_checks_to(report_to_cunit);
    CU_set_error_action(CUEA_ABORT);
    CU_pSuite suite = CU_add_suite_with_setup_and_teardown(argv[0], NULL, NULL, set_up, tear_down);
    for (int i = 0; i < count; i++)
        if (argc < 2 || strcmp(argv[1], tests[i].name) == 0)
            CU_add_test(suite, tests[i].name, tests[i].run);
    CU_basic_set_mode(CU_BRM_VERBOSE);
    CU_basic_run_tests();
    bool passed = CU_get_number_of_tests_run() > 0 && CU_get_number_of_failures() == 0;
    CU_cleanup_registry();
    return rmdir(scratch) == 0 && passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
