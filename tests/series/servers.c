/* Servers: the last of three ranks serves the other two. */
#include "../parallel/frame/ranks.h"

#include <errno.h>
#include <unistd.h>

#include "../support/fault.h"
#include "background.h"
#include "os/worker.h"

/* Runs the body on the ranks that compute. */
static void with_server(const struct task *task, void body(const struct task *task))
{
    MPI_Comm compute;
    CHECK(sion_servers_start_mpi(comm_of(task), 1, &compute));
    CHECK_EQ(compute == MPI_COMM_NULL, is_last(task));
    struct task fewer = *task;
    fewer.size--;
    fewer.group = &compute;
    if (!is_last(task))
        body(&fewer);
    CHECK(sion_servers_stop_mpi(&compute) && compute == MPI_COMM_NULL);
}

static const char *words;

static void compare_streams(const struct task *task)
{
    check_same_as_without(task, words, "background=100K");
}

static void mix_calls(const struct task *task)
{
    check_other_calls(task, "background");
}

LEVELS_TEST(a_server_writes_the_same_streams)
{
    static const char *const all[] = {"", "keyval=no", "files=1", "buddy", "parity"};
    for (int i = 0; i < COUNT(all); i++) {
        enter_new_folder();
        words = all[i];
        with_server(task, compare_streams);
    }
    with_server(task, mix_calls);
}

static _Atomic int writes;

static void count_writes(const char *call)
{
    writes += strstr(call, "pwrite") != NULL;
}

/* Leaves out the heartbeat, which writes more often the longer the test takes. */
static void count_writes_of_workers(const char *call)
{
    if (is_in_worker())
        count_writes(call);
}

static void write_much(const struct task *task)
{
    writes = 0;
    watch_program(count_writes);
    watch_copies(count_writes_of_workers);
    CHECK(growth_for_checkpoints(task, "background") <= 16);
    CHECK(writes < 60); /* of the record, the lease, and the tables of three checkpoints */
    int run = open_series(task, FOLDER, "background,restart=no");
    CHECK(save_state(task, run, 7, 7) && asks_until_committed(task, run, 7));
    CHECK(sion_series_close(run));
}

LEVELS_TEST(a_computing_rank_neither_grows_nor_writes)
{
    with_server(task, write_much);
    CHECK_EQ(restored_with(task, ""), 7);
}

static void rest(const struct task *task)
{
    (void)task;
    usleep(500000);
}

static double processor_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

LEVELS_TEST(an_idle_server_does_not_spin)
{
    double before = processor_seconds();
    with_server(task, rest);
    CHECK(!is_last(task) || processor_seconds() - before < 0.2);
}

static void meet_full_disk(const struct task *task)
{
    int run = open_series(task, FOLDER, "background");
    CHECK(save_state(task, run, 2, 2));
    CHECK_FAILS(sion_series_close(run), 0, NO_SPACE, "on the server");
}

LEVELS_TEST(a_full_disk_at_the_server_fails_the_checkpoint)
{
    fault_fill_disk(is_last(task));
    with_server(task, meet_full_disk);
    fault_fill_disk(false);
    CHECK_EQ(count_files(FOLDER "/*"), 0);
}

static bool is_saved;

static void try_to_save(const struct task *task)
{
    int run = open_series(task, FOLDER, "background=8K");
    is_saved = save_state(task, run, 1, 1);
    is_saved &= sion_series_close(run);
    CHECK_EQ(team_sum(task, is_saved) % task->size, 0);
}

static void arm_server(const char *call)
{
    if (!strcmp(call, "sigaction"))
        return;
    watch_program(NULL);
    fault_arm(writes, EIO);
}

/* If the server cannot take a checkpoint, as when it does not see the file, the rank writes it. */
LEVELS_TEST(any_call_of_a_server_may_fail)
{
    int stood_in = 0;
    for (int nth = 1, struck = 1; struck; nth++) {
        at_case("call %d", nth);
        enter_new_folder();
        is_saved = false;
        writes = nth;
        watch_program(is_last(task) ? arm_server : NULL);
        with_server(task, try_to_save);
        struck = team_sum(task, fault_disarm() != NULL && is_last(task));
        int saved = team_sum(task, is_saved) > 0;
        CHECK(struck || (saved && nth > 1));
        CHECK_EQ(restored_with(task, ""), saved ? 1 : SION_SERIES_EMPTY);
        stood_in += struck && saved;
    }
    CHECK(stood_in > 0);
}

static void leave_open(const struct task *task)
{
    int run = open_series(task, FOLDER, "background");
    CHECK(save_state(task, run, 1, 1));
    CHECK(sion_servers_stop_mpi(NULL));
    CHECK(save_state(task, run, 2, 2) && sion_series_close(run));
}

LEVELS_TEST(a_series_outlasts_its_servers)
{
    with_server(task, leave_open);
    CHECK_HOLDS(task, "1 2");
}

LEVELS_TEST(a_bad_number_of_servers_is_refused_on_all_ranks)
{
    MPI_Comm all = comm_of(task), compute;
    CHECK_FAILS(sion_servers_start_mpi(all, task->size, &compute), 0, USAGE, "must compute");
    CHECK_FAILS(sion_servers_start_mpi(all, -1, &compute), 0, USAGE, "must compute");
    CHECK_FAILS(sion_servers_start_mpi(all, is_last(task), &compute), 0, USAGE, "different");
    CHECK_FAILS(sion_servers_start_mpi(all, 1, is_last(task) ? NULL : &compute), 0, USAGE, "NULL");
    for (int servers = 0; servers < task->size; servers++) {
        CHECK(sion_servers_start_mpi(all, servers, &compute));
        bool computes = compute != MPI_COMM_NULL;
        CHECK(sion_servers_stop_mpi(&compute));
        CHECK_EQ(team_sum(task, computes), task->size - servers);
    }
}
