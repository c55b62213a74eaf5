/* Reading arrays on another number of ranks than wrote them. */
#include <errno.h>

#include "../parallel/frame/ranks.h"
#include "../support/fault.h"
#include "model.h"

enum { SEEDS = 16, WRITERS = 3 };

static int reads;

static void count_reads(const char *call, int synced)
{
    (void)synced;
    reads += strncmp(call, "pread", 5) == 0;
}

static void write_all(const struct task *task)
{
    int sid = open_as(task, writing(task, "fields", "bw,keyval=inline", 2));
    write_models(sid, SEEDS, task->rank);
    CHECK_CLOSES(task, sid);
}

static void read_all(const struct task *task)
{
    int sid = sion_paropen_any_mpi("fields", "br", comm_of(task));
    check_models(sid, SEEDS, WRITERS);
    CHECK(sion_parclose(sid));
}

KIND_TEST(any_number_of_ranks_reads_the_same_arrays, ON_MPI)
{
    allow_messages();
    run_team(kind, WRITERS, write_all, NULL);
    for (int readers = 1; readers <= world.size; readers++) {
        world_sum(0);
        run_team(kind, readers, read_all, NULL);
    }
}

static int reads_to_open(MPI_Comm comm)
{
    reads = 0;
    fault_observe(count_reads);
    int sid = sion_paropen_any_mpi("fields", "br", comm);
    CHECK_EQ(sion_array_count(sid), 1);
    fault_observe(NULL);
    CHECK(sion_parclose(sid));
    return reads;
}

TEAM_TEST(the_ranks_share_the_scan_of_the_streams, ON_MPI, 4)
{
    static char piece[300000];
    int sid = open_as(
        task, (struct opening){"fields", "bw,keyval=inline", 1, 1 << 20, .fsblksize = 4096});
    for (int i = 0; i < 20; i++)
        CHECK(sion_list_write(sid, "list", SION_TYPE_INT8, sizeof piece, piece));
    CHECK_CLOSES(task, sid);
    int alone = reads_to_open(MPI_COMM_SELF), together = reads_to_open(comm_of(task));
    at_case("%d reads alone, %d together", alone, together);
    CHECK(together < alone / 2);
}

TEAM_TEST(a_fault_on_one_rank_fails_the_open_on_all_or_on_none, ON_MPI, WRITERS)
{
    allow_messages();
    write_all(task);
    for (int victim = 0; victim < 2; victim++) {
        for (int nth = 1, struck = 1; struck; nth += 1 + nth / 40) {
            if (task->rank == victim)
                fault_arm(nth, EIO);
            int sid = sion_paropen_any_mpi("fields", "br", comm_of(task));
            struck = team_sum(task, task->rank == victim && fault_disarm());
            at_case("call %d of rank %d", nth, victim);
            CHECK(struck || nth > 1);
            CHECK_EQ(team_sum(task, sid >= 0), sid >= 0 ? task->size : 0);
            CHECK(sid >= 0 ? sion_array_count(sid) == 2 * SEEDS : struck);
            CHECK(sid < 0 || sion_parclose(sid));
        }
    }
}
