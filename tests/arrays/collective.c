/* A collective read has one outcome, whatever happens to one rank. */
#include <errno.h>

#include "../parallel/frame/ranks.h"
#include "../support/fault.h"
#include "grid.h"

/* Each of three ranks has more than it sends in one exchange. */
enum { SIDE = 1200, RANKS = 3 };

static void write_rows(const struct task *task)
{
    int sid = sion_paropen_any_mpi("rows", "bw", comm_of(task));
    CHECK(write_grid(sid, "u", share(SIDE, 0, task->size, task->rank)));
    CHECK(write_grid(sid, "v", share(task->size, 0, task->size, task->rank)));
    CHECK(sion_parclose(sid));
}

static sion_box own_columns(const struct task *task)
{
    return share(SIDE, 1, task->size, task->rank);
}

TEAM_TEST(a_bad_box_on_one_rank_fails_the_read_on_all, ON_MPI, RANKS)
{
    sion_box good = own_columns(task), small = patch(RANKS, 0, 1, 0, 1), cramped = good;
    cramped.memory_start[1] = 1;
    int32_t *data = room_for(good);
    const struct {
        const char *name;
        int type;
        sion_box box;
        void *data;
        const char *cause;
    } mistakes[] = {
        {"u", GRID_TYPE, patch(SIDE, SIDE, 1, 0, 1), data, "do not fit dimension 0"},
        {"u", GRID_TYPE, cramped, data, "memory_start"},
        {"u", GRID_TYPE, {.ndims = 9}, data, "9 dimensions"},
        {"u", GRID_TYPE, small, data, "shape [1200][1200], not [3][3]"},
        {"u", SION_TYPE_FLOAT32, good, data, "int32, not float32"},
        {"u", GRID_TYPE, good, NULL, "NULL"},
        {"w", GRID_TYPE, good, data, "no array named w"},
        {NULL, GRID_TYPE, good, data, "NULL"},
        {"v", GRID_TYPE, small, data, "different arrays"},
    };
    write_rows(task);
    int sid = sion_paropen_any_mpi("rows", "br", comm_of(task));
    for (int i = 0; i < COUNT(mistakes); i++) {
        at_case("%s", mistakes[i].cause);
        int result = task->rank == i % RANKS
                         ? sion_coll_box_read(sid, mistakes[i].name, mistakes[i].type,
                                              &mistakes[i].box, mistakes[i].data)
                         : sion_coll_box_read(sid, "u", GRID_TYPE, &good, data);
        CHECK_REFUSED_WITH(result, 0, "rows", mistakes[i].cause);
    }
    CHECK_REFUSED_WITH(sion_box_read(sid, "u", GRID_TYPE, NULL, data), 0, "rows", "box is NULL");
    CHECK(sion_coll_box_read(sid, "u", GRID_TYPE, NULL, NULL));
    CHECK(task->rank ? reads_grid(sion_coll_box_read, sid, "u", good)
                     : sion_coll_box_read(sid, NULL, 0, NULL, NULL));
    CHECK(sion_parclose(sid));
    free(data);
}

TEAM_TEST(damage_that_one_rank_meets_fails_the_read_on_all, ON_MPI, RANKS)
{
    for (int32_t row = 100; row < SIDE; row += 360) {
        at_case("row %d", row);
        write_rows(task);
        if (task->rank == 0)
            flip_bit("rows", offset_in_file("rows", (int32_t[]){row * SIDE, row * SIDE + 1}, 8));
        team_barrier(task);
        int sid = sion_paropen_any_mpi("rows", "br", comm_of(task));
        CHECK_FAILS(reads_grid(sion_coll_box_read, sid, "u", own_columns(task)), 0, DAMAGED,
                    "rows");
        CHECK_EQ(sion_parclose(sid), 0);
    }
}

TEAM_TEST(any_failed_allocation_or_call_has_one_outcome, ON_MPI, RANKS)
{
    sion_box box = own_columns(task);
    int32_t *data = room_for(box);
    allow_messages();
    write_rows(task);
    for (int victim = 0; victim < 2; victim++)
        for (int nth = 1, struck = 1; struck; nth++) {
            at_case("call %d of rank %d", nth, victim);
            int sid = sion_paropen_any_mpi("rows", "br", comm_of(task));
            memset(data, 0, box.count[0] * box.count[1] * sizeof *data);
            fault_arm(task->rank == victim ? nth : 0, EIO);
            int result = sion_coll_box_read(sid, "u", GRID_TYPE, &box, data);
            struck = team_sum(task, fault_disarm() != NULL);
            CHECK(struck || nth > 1);
            CHECK_EQ(team_sum(task, result), result * RANKS);
            CHECK(result ? holds_grid(data, box) : struck);
            CHECK_EQ(team_sum(task, sion_parclose(sid)) % RANKS, 0);
        }
    free(data);
}
