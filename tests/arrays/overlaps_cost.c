/* The collective calls that comparing overlaps adds to a close. doc/arrays.md has the figures. */
#include "../parallel/frame/ranks.h"
#include "grid.h"

enum { SIDE = 8, RANKS = 4 };

static int calls_to_close(const struct task *task, const char *mode, sion_box box)
{
    int sid = sion_paropen_any_mpi("f", mode, comm_of(task));
    CHECK(write_grid(sid, "u", box) && write_grid(sid, "u", box) && write_grid(sid, "v", box));
    int before = collective_calls();
    CHECK(sion_parclose(sid));
    return collective_calls() - before;
}

TEAM_TEST(the_comparison_takes_one_step_and_a_second_only_for_overlaps, ON_MPI, RANKS)
{
    sion_box own = share(SIDE, 0, RANKS, task->rank), whole = share(SIDE, 0, 1, 0);
    int without = calls_to_close(task, "bw,complete,overlaps=any", whole);
    CHECK_EQ(calls_to_close(task, "bw,complete", own), without + 1);
    CHECK_EQ(calls_to_close(task, "bw,complete", whole), without + 2);
}
