/* Processes and folders that are not as usual: no standard error, a lease, no right to list. */
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>

#include "fixture.h"

static void messages_never_land_in_a_container(void)
{
    int saved[3];
    for (int fd = 0; fd < 3; fd++)
        REQUIRE((saved[fd] = dup(fd)) >= 0);
    for (int fd = 0; fd < 3; fd++)
        close(fd);
    int sid = try_create(NAME, "w", 2, 2, BLOCK);
    bool written = put(sid, 0, 0, 10) && raw_put(sid, 0, 10, 10) && !choose(sid, 5);
    bool all_free = fcntl(0, F_GETFD) < 0 && fcntl(1, F_GETFD) < 0 && fcntl(2, F_GETFD) < 0;
    written &= sion_close(sid);
    for (int fd = 0; fd < 3; fd++)
        REQUIRE(dup2(saved[fd], fd) == fd && !close(saved[fd]));
    clearerr(stderr);
    CHECK(written && all_free && holds_payload(NAME, 0, 20));
}

static int leased;

static void give_up_the_lease(int signal)
{
    (void)signal;
    fcntl(leased, F_SETLEASE, F_UNLCK);
}

static void reader_waits_for_a_lease(void)
{
    finish(create("w", 1, 1, BLOCK));
    REQUIRE(signal(SIGIO, give_up_the_lease) != SIG_ERR);
    REQUIRE((leased = open(NAME, O_RDWR)) >= 0 && fcntl(leased, F_SETLEASE, F_WRLCK) == 0);
    int sid = try_open(NAME, "r,posix");
    CHECK(sid >= 0 && !(fcntl(sion_get_fd(sid), F_GETFL) & O_NONBLOCK));
    CHECK(sion_close(sid) && !close(leased));
}

static bool writes_in_this_mode(const char *mode, int files)
{
    int sid = try_create("box/c", mode, 3, files, BLOCK);
    return put(sid, 0, 0, 10) && sion_close(sid) && holds_payload("box/c", 0, 10);
}

static void folder_need_not_be_listable(void)
{
    enum { NOBODY = 65534 };
    int status = 0;
    REQUIRE(!mkdir("box", 0700) && !chmod("box", 0333) && !chmod(".", 0711));
    capture_output();
    pid_t child = fork();
    if (!child)
        _exit((!getuid() && setuid(NOBODY)) || !writes_in_this_mode("w,sync", 1) ||
              !writes_in_this_mode("w,atomic", 3) || !writes_in_this_mode("w,atomic", 2));
    bool done = waitpid(child, &status, 0) == child && status == 0;
    CHECK(!*captured_output() && done && !chmod("box", 0700));
}

RUN_TESTS_EVERY_WAY(TEST(messages_never_land_in_a_container), TEST(reader_waits_for_a_lease),
                    TEST(folder_need_not_be_listable))
