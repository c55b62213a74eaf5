/* What fails a restore or a checkpoint, and what is told of it. */
#include <sys/wait.h>
#include <unistd.h>

#include "described.h"

static double u[CELLS], v[CELLS], elapsed;

DESCRIPTION(a_solver)
{
    sion_box box = box_of(task);
    sion_field(sid, "u", SION_TYPE_FLOAT64, &box, u);
    sion_field(sid, "v", SION_TYPE_FLOAT64, &box, v);
    sion_field(sid, "w", SION_TYPE_FLOAT64, &box, v);
    sion_value(sid, "time", SION_TYPE_FLOAT64, 1, &elapsed);
    sion_value(sid, "counts", SION_TYPE_INT64, 2, (int64_t[]){1, 2});
    sion_expect(sid, "dt", SION_TYPE_FLOAT64, 1, &(double){0.1});
    sion_expect(sid, "grid", SION_TYPE_INT32, 2, (int32_t[]){8, 9});
    sion_expect(sid, "scheme", SION_TYPE_TEXT, 4, "weno");
    sion_per_rank(sid, "seed", SION_TYPE_INT32, 1, &(int32_t){task->rank});
}

DESCRIPTION(another_solver)
{
    sion_box box = box_of(task), larger = box;
    larger.shape[0]++;
    CHECK(sion_field(sid, "u", SION_TYPE_FLOAT64, &box, u));
    CHECK(!sion_field(sid, "v", SION_TYPE_FLOAT32, &larger, v));
    CHECK(!sion_field(sid, "time", SION_TYPE_FLOAT64, &box, v));
    CHECK(!sion_value(sid, "t", SION_TYPE_FLOAT64, 1, &elapsed));
    sion_value(sid, "counts", SION_TYPE_INT64, 1, (int64_t[]){0});
    sion_expect(sid, "dt", SION_TYPE_FLOAT64, 1, &(double){0.25});
    sion_expect(sid, "grid", SION_TYPE_INT32, 2, (int32_t[]){8, 10});
    sion_expect(sid, "scheme", SION_TYPE_TEXT, 3, "ppm");
    if (is_last(task)) {
        sion_per_rank(sid, "seed", SION_TYPE_INT32, 2, (int32_t[]){0, 0});
        sion_field(sid, "w", SION_TYPE_FLOAT64, &box, NULL);
    }
    CHECK(!sion_wait(sid));
    CHECK_EQ(sion_rows_by_owner(sid, "atoms", 0, NULL, 0, 0, NULL, NULL), -1);
    sion_column(sid, "atoms", "x", SION_TYPE_FLOAT64, 1, NULL, 0);
    sion_reject(sid, "the time is not set");
}

static void save_two_steps(const struct task *task)
{
    int run = open_series(task, FOLDER, "steps=1");
    u[0] = 1;
    CHECK_EQ(sion_series_restore(run, a_solver, (void *)task, NULL), 0);
    CHECK(sion_series_step(run, 1, false) == 0 && sion_series_step(run, 2, true) == 1);
    CHECK(sion_series_close(run));
}

static int lines_printed(void)
{
    size_t size;
    unsigned char *text = load_file("/proc/self/fd/2", &size);
    int lines = 0;
    while (size--)
        lines += text[size] == '\n';
    free(text);
    return lines;
}

SERIES_TEST(one_message_lists_all_mismatches_and_no_field_is_touched)
{
    sion_int64 step = -1;
    save_two_steps(task);
    u[0] = 2;
    int run = open_series(task, FOLDER, "steps=1");
    CHECK_FAILS(sion_series_restore(run, another_solver, (void *)task, &step), -1, REJECTED,
                "step-0000000002");
    CHECK_EQ(sion_series_step(run, 3, true), -1);
    CHECK(!sion_series_close(run));
    CHECK_WARNED(task, "cannot restore");
    CHECK_EQ(lines_printed(), 1);
    CHECK_TOLD("field v has the type float64, not float32, and the shape [24], not [25]");
    CHECK_TOLD(
        "time is a value, not a field; there is no value t; value counts has 2 elements, not 1");
    CHECK_TOLD(
        "dt is 0.1, not 0.25; element 1 of grid is 9, not 10; scheme is \"weno\", not \"ppm\"");
    CHECK_TOLD(
        path_of("per-rank entry seed has 1 elements on rank %d, not 2", task->size - 1).text);
    CHECK_TOLD("array w: the data pointer is NULL");
    CHECK_TOLD("there is no set atoms");
    CHECK_TOLD("holds counts, dt, grid, scheme, time, seed, u, v, w; that is no damage");
    CHECK(u[0] == 2 && step == -1);
    CHECK_HOLDS(task, "1 2");
}

DESCRIPTION(many_absent_names)
{
    for (int i = 0; i < 1500; i++)
        sion_value(sid, path_of("absent %d", i).text, SION_TYPE_FLOAT64, 1, &elapsed);
}

SERIES_TEST(a_long_list_is_cut_and_a_second_restore_may_succeed)
{
    save_two_steps(task);
    int run = open_series(task, FOLDER, "");
    CHECK_FAILS(sion_series_restore(run, many_absent_names, NULL, NULL), -1, REJECTED,
                "absent 70; ");
    CHECK_TOLD("more; the checkpoint holds counts");
    CHECK_TOLD("restart=no");
    sion_int64 step;
    CHECK(sion_series_restore(run, a_solver, (void *)task, &step) == 1 && step == 2);
    CHECK(sion_series_close(run));
}

static int tries;

DESCRIPTION(a_picky_solver)
{
    a_solver_for(sid, task);
    if (!tries++ && is_last(task))
        sion_reject(sid, "the energy is NaN");
}

DESCRIPTION(a_solver_that_gives_up)
{
    tries++;
    if (is_last(task)) {
        CHECK(sion_abandon(sid, "no room for the atoms"));
        return;
    }
    a_solver_for(sid, task);
    CHECK(!sion_wait(sid) && !sion_rows_by_id(sid, "nodes", 0, 0, NULL) && !sion_wait(sid));
}

SERIES_TEST(only_a_rejection_leads_to_the_older_checkpoint)
{
    sion_int64 step;
    save_two_steps(task);
    tries = 0;
    CHECK_MISMATCH(task, a_solver_that_gives_up, "no room for the atoms");
    CHECK_EQ(tries, 1);
    tries = 0;
    int run = open_series(task, FOLDER, "");
    CHECK(sion_series_restore(run, a_picky_solver, (void *)task, &step) == 1 && step == 1);
    CHECK(sion_series_close(run));
    CHECK_NOT_SAVED(task, a_solver_that_gives_up, "no room for the atoms");
}

DESCRIPTION(a_value_and_a_field)
{
    a_solver_for(sid, task);
    sion_value(sid, "u", SION_TYPE_FLOAT64, 1, &elapsed);
}

DESCRIPTION(a_value_twice)
{
    a_solver_for(sid, task);
    sion_value(sid, "time", SION_TYPE_FLOAT64, 1, &elapsed);
}

DESCRIPTION(a_box_twice)
{
    sion_box box = box_of(task);
    a_solver_for(sid, task);
    if (is_last(task))
        sion_field(sid, "u", SION_TYPE_FLOAT64, &box, v);
}

DESCRIPTION(two_shapes)
{
    a_solver_for(sid, task);
    sion_field(sid, "u", SION_TYPE_FLOAT64, &(sion_box){1, {1}, .count = {1}}, v);
}

DESCRIPTION(no_name)
{
    a_solver_for(sid, task);
    sion_value(sid, is_last(task) ? NULL : "x", SION_TYPE_FLOAT64, 1, &elapsed);
}

DESCRIPTION(nothing)
{
    (void)sid;
}

SERIES_TEST(a_name_stands_for_one_thing)
{
    CHECK_NOT_SAVED(task, a_value_and_a_field, "the name u is given to a");
    CHECK_NOT_SAVED(task, a_value_twice, "the name time is given to a value, and again to a value");
    CHECK_NOT_SAVED(task, a_box_twice, "field u is given the same box twice");
    CHECK_NOT_SAVED(task, two_shapes, "fields of different types or shapes");
    CHECK_NOT_SAVED(task, no_name, "the name of a value");
    CHECK_NOT_SAVED(task, nothing, "no rank has written anything");
    CHECK_FAILS(save_with(task, "keyval=no", a_solver), -1, REJECTED, "keyval=no");
}

static bool fails;

DESCRIPTION(a_solver_that_may_fail)
{
    a_solver_for(sid, task);
    if (fails)
        sion_abandon(sid, NULL);
}

SERIES_TEST(the_close_tells_of_any_failed_step)
{
    int run = open_series(task, FOLDER, "steps=1");
    allow_messages();
    CHECK_EQ(sion_series_restore(run, a_solver_that_may_fail, (void *)task, NULL), 0);
    for (int step = 1; step <= 3; step++) {
        fails = step == 2;
        CHECK_EQ(sion_series_step(run, step, false), -fails);
    }
    CHECK(!sion_series_close(run));
    CHECK_HOLDS(task, "1 3");
}

static int series;

DESCRIPTION(calls_of_the_series)
{
    a_solver_for(sid, task);
    CHECK_FAILS(sion_series_end(series, sid), 0, USAGE, "cannot end its checkpoint");
    CHECK_FAILS(sion_series_step(series, 2, true), -1, USAGE, "cannot restore or save");
    CHECK_FAILS(sion_series_restore(series, nothing, NULL, NULL), -1, USAGE,
                "cannot restore or save");
    CHECK(!sion_series_close(series));
    CHECK(!sion_wait(sid));
}

SERIES_TEST(a_describing_function_cannot_upset_its_series)
{
    series = open_series(task, FOLDER, "");
    CHECK_FAILS(sion_series_restore(series, NULL, NULL, NULL), -1, USAGE, "NULL");
    CHECK_EQ(sion_series_restore(series, calls_of_the_series, (void *)task, NULL), 0);
    CHECK_EQ(sion_series_step(series, 1, true), -1);
    CHECK_HOLDS(task, "");

    int run = open_series(task, FOLDER, ""), sid = sion_series_begin(run, 1);
    CHECK(write_state(task, sid, 1));
    CHECK_FAILS(sion_value(sid, "time", SION_TYPE_FLOAT64, 1, &elapsed), 0, USAGE,
                "describing function");
    CHECK(!sion_series_end(run, sid) && sion_series_close(run));
    CHECK(sion_series_restore(-1, nothing, NULL, NULL) == -1 &&
          sion_series_step(-1, 1, true) == -1);
}

static pid_t child;

DESCRIPTION(a_fork)
{
    int status;
    a_solver_for(sid, task);
    if (!(child = fork()) && sion_wait(sid))
        _exit(1);
    CHECK(!child || (waitpid(child, &status, 0) == child && !status));
}

KIND_TEST(a_child_that_returns_from_the_function_changes_nothing, ON_GENERIC)
{
    struct task task = {kind, .size = 1};
    int run = sion_series_open(FOLDER, "");
    allow_messages();
    CHECK_EQ(sion_series_restore(run, a_fork, &task, NULL), 0);
    int result = sion_series_step(run, 1, true);
    if (!child)
        _exit(result != -1);
    CHECK(result == 1 && sion_series_close(run));
    CHECK_EQ(restore_with(&task, a_solver), 1);
}
