/* A process that forks, or that flushes all its FILEs from another thread, in mid-transfer. */
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>

#include "fixture.h"

static const char *const modes[] = {"w", "w,async", "w,atomic", "w,stage=."};
enum { LARGE = 200000 };

/* The child flushes as exit would; a real exit would also run the sanitizers' leak check. */
static bool succeeds_in_a_child(bool work(int), int sid)
{
    int status = 0;
    pid_t child = fork();
    if (!child) {
        alarm(20);
        bool done = work(sid);
        _exit(fcloseall() || !done);
    }
    return waitpid(child, &status, 0) == child && status == 0;
}

static bool do_nothing(int sid)
{
    return sid >= 0;
}

static bool fail_to_use_it(int sid)
{
    return !put(sid, 0, 0, 1) && !put(sid, 0, 0, LARGE) && !sion_close(sid) &&
           error_mentions("forked child");
}

static bool write_another(int sid)
{
    sid = try_create("other", "w,async", 1, 1, LARGE);
    return put(sid, 0, 0, LARGE) && sion_close(sid) && holds_payload("other", 0, LARGE);
}

static void child_ends_and_leaves_the_parents_writer_alone(void)
{
    bool (*const work[])(int) = {do_nothing, fail_to_use_it, write_another};
    for (int i = 0; i < COUNT(modes) * COUNT(work); i++) {
        at_case("%s, child %d", modes[i / COUNT(work)], i % COUNT(work));
        int sid = create(modes[i / COUNT(work)], 1, 1, (sion_int64)2 * LARGE);
        CHECK(put(sid, 0, 0, LARGE) && put(sid, 0, LARGE, 10) && put(sid, 0, LARGE + 10, 10));
        CHECK(succeeds_in_a_child(work[i % COUNT(work)], sid));
        CHECK(put(sid, 0, LARGE + 20, 10));
        finish(sid);
        CHECK(holds_payload(NAME, 0, LARGE + 30));
    }
}

static bool close_it(int sid)
{
    return sion_close(sid);
}

static void child_leaves_the_parents_reader_where_it_was(void)
{
    int sid = create("w", 1, 1, LARGE);
    CHECK(put(sid, 0, 0, LARGE));
    finish(sid);
    sid = open_test_file();
    for (int from = 0; from < LARGE; from += 100) {
        REQUIRE(get(sid, 0, from, 100));
        if (from == 1000 || from == 2000)
            CHECK(succeeds_in_a_child(from == 1000 ? do_nothing : close_it, sid));
    }
    finish(sid);
}

static atomic_bool stop;

static void *flush_all(void *unused)
{
    while (!stop)
        fflush(NULL);
    return unused;
}

static void another_threads_flush_spoils_nothing(void)
{
    pthread_t thread;
    int sid = create("w", 1, 1, LARGE);
    stop = false;
    REQUIRE(pthread_create(&thread, NULL, flush_all, NULL) == 0);
    bool written = true;
    for (int from = 0; from < 4 * LARGE; from += 8)
        written &= put(sid, 0, from, 8);
    stop = true;
    CHECK(pthread_join(thread, NULL) == 0 && written);
    finish(sid);
    CHECK(holds_payload(NAME, 0, (int64_t)4 * LARGE));
}

static void writers_file_never_claims_to_be_at_its_end(void)
{
    int sid = create("w", 1, 1, BLOCK);
    FILE *fp = sion_get_fp(sid);
    CHECK(put(sid, 0, 0, 10) && put(sid, 0, 10, 10));
    CHECK(!fp || (!feof(fp) && ftell(fp) == sion_get_position(sid)));
    finish(sid);
}

RUN_TESTS_EVERY_WAY(TEST(child_ends_and_leaves_the_parents_writer_alone),
                    TEST(child_leaves_the_parents_reader_where_it_was),
                    TEST(another_threads_flush_spoils_nothing),
                    TEST(writers_file_never_claims_to_be_at_its_end))
