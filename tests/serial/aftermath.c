/* What one run leaves behind, a later run or repair must not make worse. */
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../support/fault.h"
#include "fixture.h"

enum { OLD = 10, NEW = 20, NEWEST = 30 };

static atomic_int writes_left;

static void die_at_a_write(const char *call, int synced)
{
    (void)synced;
    if (strstr(call, "pwrite") && !--writes_left)
        (void)raise(SIGKILL);
}

static int fill_both(const char *name, const char *mode, int nfiles, size_t size)
{
    int sid = try_create(name, mode, 2, nfiles, BLOCK);
    REQUIRE(choose(sid, 0) && put(sid, 0, 0, size) && choose(sid, 1) && put(sid, 1, 0, size));
    return sid;
}

static bool both_hold(const char *name, int64_t length)
{
    return holds_payload(name, 0, length) && holds_payload(name, 1, length);
}

static bool was_killed(pid_t child)
{
    int status;
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child);
    return WIFSIGNALED(status);
}

/* False once the close, and the copy that a new open waits for, take fewer writes. */
static bool stage_until_write(int nth)
{
    pid_t child = fork();
    if (child)
        return was_killed(child);
    int sid = fill_both("c", "w,stage=.", 2, NEW);
    writes_left = nth;
    fault_observe(die_at_a_write);
    _exit(!sion_close(sid) || try_open("c", "r") < 0);
}

static void repair_from_the_stage_never_commits_an_unclosed_file(void)
{
    bool killed = true;
    for (int nth = 1; killed; nth++) {
        finish(fill_both("c", "w,atomic", 2, OLD));
        killed = stage_until_write(nth);
        CHECK(killed || nth > 1);
        int repaired = sion_repair("c", "stage=.", NULL, NULL);
        CHECK(both_hold("c", repaired < 0 ? OLD : NEW));
    }
}

static void repair_from_the_stage_keeps_a_newer_container(void)
{
    int nth = 1;
    for (; stage_until_write(nth); nth++) {
        finish(fill_both("c", "w", 2, NEWEST));
        CHECK(sion_repair("c", "stage=.", NULL, NULL) <= 0);
        CHECK(both_hold("c", NEWEST));
    }
    CHECK(nth > 1);
}

static void append_keeps_old_damage_detectable(void)
{
    char bytes[OLD];
    int sid = try_create("c", "w", 1, 1, BLOCK);
    int64_t start = sion_get_position(sid);
    REQUIRE(put(sid, 0, 0, OLD) && sion_close(sid));
    overwrite("c", start, 1, 0);

    sid = try_create("c", "a,checksum", 1, 1, BLOCK);
    CHECK(sion_get_fp(sid) && raw_put(sid, 0, OLD, NEW) && sion_flush(sid) && sion_close(sid));
    sid = try_open("c", "r");
    CHECK(sion_fread(bytes, 1, OLD, sid) == 0 && error_mentions("checksum"));
    CHECK(!sion_close(sid));
}

static void killed_appends_do_not_inflate_the_file(void)
{
    enum { RUNS = 20 };
    for (int64_t run = 0; run < RUNS; run++) {
        pid_t child = fork();
        if (!child) {
            int sid = try_create("c", "a", 1, 1, 4096);
            _exit(put(sid, 0, run * OLD, OLD) && sion_flush(sid) ? raise(SIGKILL) : 1);
        }
        REQUIRE(was_killed(child) && sion_repair("c", NULL, NULL, NULL) == 1);
    }
    CHECK(holds_payload("c", 0, (int64_t)RUNS * OLD) && file_size("c") < 16384);
}

static void atomic_close_spares_a_container_with_a_numbered_name(void)
{
    int numbered = fill_both("c.000100", "w,atomic", 1, OLD);
    finish(fill_both("c", "w,atomic", 1, NEW));
    CHECK(sion_close(numbered) && both_hold("c.000100", OLD));
}

RUN_TESTS(TEST(repair_from_the_stage_never_commits_an_unclosed_file),
          TEST(repair_from_the_stage_keeps_a_newer_container),
          TEST(append_keeps_old_damage_detectable), TEST(killed_appends_do_not_inflate_the_file),
          TEST(atomic_close_spares_a_container_with_a_numbered_name))
