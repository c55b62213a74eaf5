/* Two jobs at one name: two writers, and a reader beside a commit. */
#include <pthread.h>

#include "../support/fault.h"
#include "jobs.h"

static void check_second_writer_is_refused(const struct kind *kind, const char *mode, int nfiles)
{
    at_case("%s, %d files", mode, nfiles);
    enter_new_folder();
    write_checkpoint(kind, (struct checkpoint){"bw", 2, FIRST, false});
    int sid = begin_writing(CHECKPOINT, (struct checkpoint){mode, nfiles, SECOND, false});
    CHECK_REFUSED_WITH(begin_writing(CHECKPOINT, (struct checkpoint){mode, 2, THIRD, false}), -1,
                       CHECKPOINT, "another writer");
    CHECK_EQ(sion_close(sid), 1);
    CHECK_EQ(generation_at(kind, CHECKPOINT), SECOND);
    write_checkpoint(kind, (struct checkpoint){mode, 2, THIRD, false});
    CHECK_EQ(generation_at(kind, CHECKPOINT), THIRD);
}

KIND_TEST(a_second_writer_is_refused_until_the_first_has_closed, ON_GENERIC)
{
    for (int nfiles = 1; nfiles <= 3; nfiles += 2) {
        check_second_writer_is_refused(kind, "bw", nfiles);
        check_second_writer_is_refused(kind, "bw,atomic", nfiles);
    }
}

static void write_side_by_side(const struct checkpoint writers[2], int first_to_close)
{
    int sids[2];
    for (int i = 0; i < 2; i++)
        sids[i] = begin_writing(CHECKPOINT, writers[i]);
    enum generation committed = NO_GENERATION;
    for (int turn = 0; turn < 2; turn++) {
        int i = turn ^ first_to_close;
        if (sids[i] >= 0 && sion_close(sids[i]) == 1)
            committed = writers[i].generation;
        if (committed)
            CHECK_EQ(generation_in(CHECKPOINT), committed);
    }
    CHECK(committed);
}

KIND_TEST(of_a_plain_and_an_atomic_writer_a_successful_close_has_its_own_data, ON_GENERIC)
{
    allow_messages();
    for (int bits = 0; bits < 16; bits++) {
        int atomic = bits & 1, first_to_close = bits >> 1 & 1;
        struct checkpoint writers[2] = {{"bw", bits & 4 ? 3 : 1, SECOND, false},
                                        {"bw", bits & 8 ? 2 : 1, THIRD, false}};
        writers[atomic].mode = "bw,atomic,sync=no";
        at_case("%d and %d files, writer %d is atomic, writer %d closes first", writers[0].nfiles,
                writers[1].nfiles, atomic, first_to_close);
        enter_new_folder();
        write_checkpoint(kind, (struct checkpoint){"bw", 2, FIRST, false});
        write_side_by_side(writers, first_to_close);
    }
}

/* A race is run at every point in turn: one job stands still before its system call number n,
 * while the other does all its work on another thread. */
static _Thread_local int calls_left;
static void *(*other_job)(void *);
static bool interrupted;

static void count_down(const char *call, int synced)
{
    (void)call;
    (void)synced;
    if (calls_left == 0 || --calls_left > 0)
        return;
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, other_job, NULL) == 0 && pthread_join(thread, NULL) == 0);
    interrupted = true;
}

static int writer;
static enum generation seen;

static void *commit(void *unused)
{
    CHECK_EQ(sion_close(writer), 1);
    return unused;
}

static void *read_serially(void *unused)
{
    seen = generation_in(CHECKPOINT);
    return unused;
}

static void interrupt_commit(const struct kind *kind, int nth)
{
    (void)kind;
    other_job = read_serially;
    calls_left = nth;
    commit(NULL);
}

static void interrupt_serial_reader(const struct kind *kind, int nth)
{
    (void)kind;
    other_job = commit;
    calls_left = nth;
    read_serially(NULL);
}

/* The last task leads a later file, which it opens after the root has seen file 0. */
static void read_in_team(const struct task *task)
{
    calls_left = task->rank == TASKS - 1 ? *(const int *)task->argument : 0;
    int sid = open_as(task, reading(CHECKPOINT));
    int generation = team_sum(task, task->rank ? 0 : (int)generation_of_stream(sid, 0));
    CHECK(holds_sample(sid, payload_of(generation, task->rank)));
    CHECK_CLOSES(task, sid);
    if (task->rank == 0)
        seen = generation;
}

static void interrupt_parallel_reader(const struct kind *kind, int nth)
{
    other_job = commit;
    run_team(kind, TASKS, read_in_team, &nth);
}

static void race(const struct kind *kind, void run(const struct kind *, int nth))
{
    static const struct {
        int old, new;
    } files[] = {{1, 1}, {2, 2}, {4, 2}, {2, 4}};
    int old = 0, new = 0;
    fault_observe(count_down);
    for (int i = 0; i < COUNT(files); i++)
        for (int nth = 1; nth == 1 || interrupted; nth++) {
            at_case("%d files replace %d, call %d", files[i].new, files[i].old, nth);
            enter_new_folder();
            write_checkpoint(kind, (struct checkpoint){"bw", files[i].old, FIRST, false});
            writer = begin_writing(
                CHECKPOINT, (struct checkpoint){"bw,atomic,sync=no", files[i].new, SECOND, false});
            interrupted = false;
            run(kind, nth);
            calls_left = 0;
            CHECK(interrupted || nth > 1);
            if (!interrupted && other_job == commit)
                commit(NULL);
            CHECK(!interrupted || seen == FIRST || seen == SECOND);
            old += interrupted && seen == FIRST;
            new += interrupted &&seen == SECOND;
        }
    fault_observe(NULL);
    CHECK(old > 0 && new > 0);
}

KIND_TEST(a_reader_gets_a_whole_container_at_any_point_of_a_commit, ON_GENERIC)
{
    race(kind, interrupt_commit);
}

KIND_TEST(a_commit_at_any_point_of_a_serial_read_leaves_it_a_whole_container, ON_GENERIC)
{
    race(kind, interrupt_serial_reader);
}

KIND_TEST(a_commit_at_any_point_of_a_parallel_read_leaves_it_a_whole_container, ON_GENERIC)
{
    race(kind, interrupt_parallel_reader);
}
