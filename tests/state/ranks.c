/* What takes several MPI ranks. */
#include "../parallel/frame/ranks.h"

#include <malloc.h>

#include "../support/fault.h"
#include "program.h"

int open_in_team(const struct task *task, const char *folder, const char *mode)
{
    return sion_series_open_mpi(folder, mode, comm_of(task));
}

static int mistake;
static double number;

DESCRIPTION(ranks_that_differ)
{
    int own = is_last(task) ? mistake : -1;
    sion_int64 id = task->rank;
    sion_box box = {1, {task->size + (own == 2)}, {id}, .count = {1}};
    sion_value(sid, "time", SION_TYPE_FLOAT64, 1, &(double){own == 0});
    if (own == 1)
        sion_value(sid, "u", SION_TYPE_FLOAT64, 1, &number);
    else
        sion_field(sid, "u", SION_TYPE_FLOAT64, &box, &number);
    sion_rows_by_id(sid, own == 3 ? "cells" : "nodes", 1, 1, &id);
    if (own != 4)
        sion_column(sid, own == 3 ? "cells" : "nodes", "x", SION_TYPE_FLOAT64, 1, &number, 0);
    if (own != 5)
        sion_wait(sid);
    if (task->rank == 1)
        sion_value(sid, "of one rank", SION_TYPE_FLOAT64, 1, &number);
}

SERIES_TEST(ranks_must_agree)
{
    static const char *const texts[] = {"different values for time",
                                        "the name u is given to a field on rank",
                                        "different types or shapes for field u",
                                        "different collective calls",
                                        "different columns for set nodes",
                                        "different collective calls"};
    for (mistake = 0; mistake < COUNT(texts); mistake++)
        CHECK_NOT_SAVED(task, ranks_that_differ, texts[mistake]);
    CHECK_EQ(save_with(task, "", ranks_that_differ), 1);
    CHECK_EQ(restore_with(task, ranks_that_differ), 1);
    mistake = 5;
    CHECK_MISMATCH(task, ranks_that_differ, "different collective calls");

    int run = open_series(task, FOLDER, "restart=no");
    CHECK_EQ(sion_series_restore(run, ranks_that_differ, (void *)task, NULL), 0);
    int step = 1, result;
    while (!(result = sion_series_step(run, step, is_last(task))) && step < 10)
        step++;
    CHECK_FAILS(result, -1, USAGE, "give all the same step and is_last");
    CHECK(!sion_series_close(run));
}

DESCRIPTION(a_generator)
{
    sion_per_rank(sid, "seed", SION_TYPE_FLOAT64, 1, &number);
}

static void save_generator(const struct task *task)
{
    CHECK_EQ(save_with(task, "", a_generator), 1);
}

static void miss_generator(const struct task *task)
{
    CHECK_MISMATCH(task, a_generator, "per-rank entry seed is of 3 ranks, not 2");
}

KIND_TEST(a_per_rank_entry_needs_as_many_ranks, ON_MPI)
{
    run_team(kind, 3, save_generator, NULL);
    world_sum(0);
    run_team(kind, 2, miss_generator, NULL);
}

/* The cost of a restore. */

static int64_t bytes_sent;
static size_t peak;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int __wrap_MPI_Issend(const void *data, int count, MPI_Datatype type, int to, int tag,
                      MPI_Comm comm, MPI_Request *request)
{
    bytes_sent += count;
    return PMPI_Issend(data, count, type, to, tag, comm, request);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static size_t heap(void)
{
    struct mallinfo2 it = mallinfo2();
    return it.uordblks + it.hblkhd;
}

static void watch_heap(const char *call, int synced)
{
    (void)call, (void)synced;
    peak = heap() > peak ? heap() : peak;
}

static void restore_and_save(const struct task *task, struct plan plan, int step)
{
    struct program program, expected;
    program_init(&program, task, plan);
    program_init(&expected, task, plan);
    program_compute(&expected, step);
    int run = open_series(task, FOLDER, "");
    bytes_sent = 0;
    if (sion_series_restore(run, program_describe, &program, NULL)) {
        program_check(&program, step);
        CHECK(bytes_sent < 20000);
        CHECK(!memcmp(program.particles, expected.particles,
                      program.nparticles * sizeof *program.particles));
    }
    program_compute(&program, step + 1);
    bytes_sent = 0;
    CHECK_EQ(sion_series_step(run, step + 1, true), 1);
    CHECK(bytes_sent < 20000); /* the ids are a range */
    CHECK(sion_series_close(run));
    program_free(&program);
    program_free(&expected);
}

SERIES_TEST(on_the_same_partition_rows_keep_their_order_and_their_rank)
{
    for (int step = 0; step < 2; step++)
        restore_and_save(task, (struct plan){1, 1, .rows = 20000}, step);
}

enum { MANY_ROWS = 4000000 };

DESCRIPTION(many_rows)
{
    sion_int64 first, count;
    sion_split(MANY_ROWS, task->size, task->rank, &first, &count);
    sion_int64 *ids = malloc(count * sizeof *ids);
    int8_t *kinds = malloc(count);
    for (sion_int64 i = 0; i < count; i++) {
        ids[i] = 3 * (sion_restoring(sid) ? i * task->size + task->rank : first + i);
        kinds[i] = (int8_t)(sion_restoring(sid) ? 0 : ids[i]);
    }
    size_t before = peak = heap();
    fault_observe(watch_heap);
    sion_rows_by_id(sid, "nodes", count, count, ids);
    sion_column(sid, "nodes", "kind", SION_TYPE_INT8, 1, kinds, 0);
    CHECK(sion_wait(sid));
    fault_observe(NULL);
    CHECK(peak - before < (size_t)count * 50 + (16 << 20));
    int wrong = 0;
    for (sion_int64 i = 0; i < count; i++)
        wrong += kinds[i] != (int8_t)ids[i];
    CHECK_EQ(wrong, 0);
    free(ids);
    free(kinds);
}

SERIES_TEST(a_rank_holds_only_its_share_of_the_ids)
{
    CHECK_EQ(save_with(task, "", many_rows), 1);
    CHECK_EQ(restore_with(task, many_rows), 1);
}
