/* With `complete`, what cannot be restarted from never replaces the previous container. */
#include "grid.h"

enum { SIDE = 6, PAIR = SION_TYPE_RECORD(8) };

static bool write_rows(int sid, int rank)
{
    return write_grid(sid, "u", share(SIDE, 0, 2, rank));
}

/* As many elements are written as the array has. */
static bool hide_a_hole(int sid, int rank)
{
    return write_grid(sid, "u", patch(SIDE, 2 * rank, 3, 0, SIDE));
}

static bool cross_around_a_hole(int sid, int rank)
{
    bool written = true;
    for (int i = 0; i < SIDE; i++)
        if (i != 2 + rank)
            written &= write_grid(sid, "u", share(SIDE, rank, SIDE, i));
    return written;
}

static bool write_no_element(int sid, int rank)
{
    return write_grid(sid, "u", patch(SIDE, rank, 0, 0, SIDE));
}

static bool differ_in_shape(int sid, int rank)
{
    return write_grid(sid, "u", share(SIDE + rank, 0, 1, 0));
}

static bool differ_in_type(int sid, int rank)
{
    return sion_list_write(sid, "l", rank ? SION_TYPE_INT8 : SION_TYPE_UINT8, 1, "x");
}

static bool differ_in_an_attribute(int sid, int rank)
{
    return sion_attr_write(sid, NULL, "step", SION_TYPE_INT32, 1, &rank);
}

static bool differ_in_a_member(int sid, int rank)
{
    return sion_list_write(sid, "l", PAIR, 1, "12345678") &&
           sion_record_member(sid, "l", "x", SION_TYPE_INT32, 1, rank ? 4 : 0);
}

static bool overlap_members(int sid, int rank)
{
    return sion_list_write(sid, "l", PAIR, 1, "12345678") &&
           sion_record_member(sid, "l", rank ? "y" : "x", SION_TYPE_INT32, 1, rank ? 3 : 0);
}

static bool overfill_a_record(int sid, int rank)
{
    return rank || (sion_list_write(sid, "l", PAIR, 1, "12345678") &&
                    sion_record_member(sid, "l", "x", SION_TYPE_INT32, 2, 1));
}

static bool fill_with_another_type(int sid, int rank)
{
    return write_rows(sid, rank) && sion_attr_write(sid, "u", "_FillValue", PAIR, 1, "12345678");
}

static int open_complete(const struct task *task, const char *mode)
{
    return open_as(task, writing(task, "state", mode, 2));
}

static void check_rows_are_kept(const struct task *task)
{
    team_barrier(task);
    int sid = open_serially("state");
    CHECK(reads_grid(sion_box_read, sid, "u", share(SIDE, 0, 1, 0)) && sion_close(sid));
    CHECK_EQ(count_files("*"), 2);
    team_barrier(task);
}

TEAM_TEST(a_flawed_checkpoint_is_refused_and_the_old_one_kept, ON_SEVERAL_FILES, 2)
{
    static const struct {
        bool (*write)(int sid, int rank);
        const char *cause;
    } flaws[] = {
        {hide_a_hole, "array u: no task wrote element [5][0]"},
        {cross_around_a_hole, "array u: no task wrote element [2][3]"},
        {write_no_element, "array u: no task wrote element [0][0]"},
        {differ_in_shape, "array u: tasks 0 and 1 disagree on its shape"},
        {differ_in_type, "array l: tasks 0 and 1 disagree on its type"},
        {differ_in_an_attribute, "attribute step of the container: tasks 0 and 1 disagree"},
        {differ_in_a_member, "member x of array l: tasks 0 and 1 disagree"},
        {overlap_members, "members x and y overlap"},
        {overfill_a_record, "room for member x"},
        {fill_with_another_type, "_FillValue"},
    };
    int sid = open_complete(task, "bw,keyval,complete");
    CHECK(write_rows(sid, task->rank));
    CHECK_CLOSES(task, sid);
    for (int i = 0; i < COUNT(flaws); i++) {
        at_case("%s", flaws[i].cause);
        sid = open_complete(task, "bw,keyval,atomic,complete");
        CHECK(flaws[i].write(sid, task->rank));
        CHECK_FAILS(task->kind->close(sid), failed_close(task), REJECTED, flaws[i].cause);
        check_rows_are_kept(task);
    }
}

TEAM_TEST(overlaps_sparse_arrays_and_corrected_attributes_are_complete, ON_SEVERAL_FILES, 2)
{
    int sid = open_complete(task, "bw,keyval,atomic,complete"), last = 9;
    CHECK(cross_around_a_hole(sid, task->rank) && write_grid(sid, "u", patch(SIDE, 2, 1, 3, 1)));
    CHECK(write_grid(sid, "sparse", patch(SIDE, task->rank, 1, 0, 1)));
    CHECK(!task->rank || sion_attr_write(sid, "sparse", "_FillValue", GRID_TYPE, 1, &last));
    CHECK(differ_in_an_attribute(sid, task->rank) && differ_in_an_attribute(sid, last));
    CHECK(sion_list_write(sid, "l", task->rank ? PAIR : GRID_TYPE, task->rank, "12345678"));
    CHECK_CLOSES(task, sid);
    check_rows_are_kept(task);
}

TEAM_TEST(a_writer_in_place_that_is_not_complete_leaves_nothing_to_restart_from, ON_ALL, 2)
{
    int sid = open_complete(task, "bw,keyval,complete");
    CHECK(hide_a_hole(sid, task->rank));
    CHECK_FAILS(task->kind->close(sid), failed_close(task), REJECTED, "not complete");
    team_barrier(task);
    CHECK_FAILS(open_as(task, reading("state")), -1, UNCLOSED, "state");
}

TEAM_TEST(one_task_rejects_a_checkpoint_for_all, ON_SEVERAL_FILES, 2)
{
    int sid = open_complete(task, "bw,keyval");
    CHECK(write_rows(sid, task->rank));
    CHECK_CLOSES(task, sid);

    sid = open_complete(task, "bw,keyval,atomic");
    CHECK(!task->rank || sion_reject(sid, "%s is NaN"));
    CHECK_FAILS(task->kind->close(sid), failed_close(task), REJECTED, "%s is NaN");
    check_rows_are_kept(task);

    sid = open_as(task, reading("state"));
    CHECK(!task->rank || sion_reject(sid, NULL));
    CHECK_FAILS(task->kind->close(sid), failed_close(task), REJECTED, "no reason");
    check_rows_are_kept(task);
}
