/* The mistakes that a set of rows can have, and sets that other calls have written. */
#include "described.h"

enum { ROWS = 3 };

static sion_int64 ids[ROWS], offsets[ROWS + 1];
static double x[ROWS][2];
static int32_t links[2 * ROWS];

static void number_rows(const struct task *task, sion_int64 apart)
{
    for (int i = 0; i < ROWS; i++) {
        ids[i] = (task->rank * ROWS + i) * apart;
        x[i][0] = task->rank;
        offsets[i + 1] = 2 * (sion_int64)(i + 1);
    }
}

DESCRIPTION(a_mesh)
{
    sion_rows_by_id(sid, "nodes", ROWS, ROWS, ids);
    sion_column(sid, "nodes", "x", SION_TYPE_FLOAT64, 2, x, 0);
    sion_ragged_offsets(sid, "nodes", "links", offsets);
    sion_ragged_column(sid, "nodes", "links", SION_TYPE_INT32, offsets, links);
    sion_ragged_column(sid, "nodes", "weights", SION_TYPE_INT32, offsets, links);
}

static void owners_by_x(sion_int64 rows, const void *values, int *ranks, void *shift)
{
    for (sion_int64 i = 0; i < rows; i++)
        ranks[i] = (int)((const double *)values)[2 * i] + *(int *)shift;
}

static int shift;

DESCRIPTION(atoms)
{
    if (sion_rows_by_owner(sid, "nodes", ROWS, "x", SION_TYPE_FLOAT64, 2, owners_by_x, &shift) < 0)
        return;
    sion_column(sid, "nodes", "id", SION_TYPE_INT64, 1, ids, 0);
    sion_column(sid, "nodes", "x", SION_TYPE_FLOAT64, 2, x, 0);
}

SERIES_TEST(an_id_has_one_owner)
{
    for (sion_int64 apart = 1; apart < 10000; apart *= 1000) {
        number_rows(task, apart);
        if (is_last(task))
            ids[1] = 0; /* the lowest, the highest and the number of ids stay those of a range */
        const char *text = task->size > 1 ? "id 0 of set nodes has two owners"
                                          : "id 0 of set nodes is in two rows";
        CHECK_NOT_SAVED(task, a_mesh, text);
        CHECK_NOT_SAVED(task, atoms, text);
    }
}

enum { MANY_ROWS = 20000 };
static sion_int64 many_ids[MANY_ROWS];

static sion_int64 scattered(int number)
{
    uint64_t bits = UINT64_C(0xD6E8FEB86659FD93) * number;
    return (sion_int64)bits;
}

DESCRIPTION(many_rows)
{
    sion_rows_by_id(sid, "nodes", MANY_ROWS, MANY_ROWS, many_ids);
}

SERIES_TEST(one_repeated_id_is_found_among_many_scattered_ones)
{
    for (int row = 0; row < MANY_ROWS; row++)
        many_ids[row] = scattered(task->rank * MANY_ROWS + row);
    for (int row = 1; row < MANY_ROWS; row *= 11) {
        char text[64];
        sion_int64 repeated = scattered(MANY_ROWS - row), own = many_ids[row];
        many_ids[row] = is_last(task) ? repeated : own;
        snprintf(text, sizeof text, "id %lld of set nodes", (long long)repeated);
        CHECK_NOT_SAVED(task, many_rows, text);
        many_ids[row] = own;
    }
    CHECK_EQ(save_with(task, "", many_rows), 1);
}

SERIES_TEST(ids_that_ascend_on_each_rank_can_still_meet)
{
    if (task->size == 1)
        return;
    for (int row = 0; row < ROWS; row++) /* each rank's first id is the last of the next rank */
        ids[row] = 7 * (row - (ROWS - 1) * task->rank);
    CHECK_NOT_SAVED(task, a_mesh, "has two owners");
}

SERIES_TEST(ids_are_checked_again_once_they_change)
{
    int run = open_series(task, FOLDER, "steps=1");
    number_rows(task, 7);
    CHECK_EQ(sion_series_restore(run, a_mesh, NULL, NULL), 0);
    CHECK(!sion_series_step(run, 1, false) && !sion_series_step(run, 2, false));
    ids[2] = ids[1];
    for (int step = 3; step <= 4; step++)
        CHECK_FAILS(sion_series_step(run, step, false), -1, REJECTED, "is in two rows");
    CHECK(!sion_series_close(run));
}

DESCRIPTION(an_entry_named_as_ids)
{
    sion_rows_by_owner(sid, "nodes", ROWS, NULL, 0, 0, NULL, NULL);
    sion_column(sid, "nodes", "x", SION_TYPE_FLOAT64, 2, x, 0);
    sion_per_rank(sid, "nodes/id", SION_TYPE_INT64, 1, ids);
}

SERIES_TEST(nothing_else_has_the_name_of_a_sets_ids)
{
    CHECK_NOT_SAVED(task, an_entry_named_as_ids, "the name nodes/id is given to");
}

DESCRIPTION(an_empty_share)
{
    sion_per_rank(sid, "links", is_last(task) ? SION_TYPE_INT32 : SION_TYPE_FLOAT64, is_last(task),
                  links);
}

SERIES_TEST(an_empty_per_rank_entry_may_have_any_type)
{
    CHECK_EQ(save_with(task, "", an_empty_share), 1);
    CHECK_EQ(restore_with(task, an_empty_share), 1);
}

DESCRIPTION(other_columns)
{
    sion_rows_by_id(sid, "nodes", ROWS, ROWS, ids);
    sion_column(sid, "nodes", "x", SION_TYPE_FLOAT64, 1, x, 0);
    sion_column(sid, "nodes", "v", SION_TYPE_FLOAT64, 1, x, 0);
    sion_column(sid, "nodes", "links", SION_TYPE_INT32, 2, links, 0);
    sion_ragged_column(sid, "nodes", "weights", SION_TYPE_INT16, offsets, links);
    sion_ragged_offsets(sid, "nodes", "id", offsets);
    sion_column(sid, "cells", "x", SION_TYPE_FLOAT64, 1, x, 0);
}

DESCRIPTION(offsets_of_its_own)
{
    sion_rows_by_id(sid, "nodes", ROWS, ROWS, ids);
    sion_ragged_column(sid, "nodes", "links", SION_TYPE_INT32, (sion_int64[]){0, 1, 2, 3}, links);
    sion_wait(sid);
}

SERIES_TEST(a_set_has_its_own_mismatches)
{
    number_rows(task, 5);
    CHECK_EQ(save_with(task, "", a_mesh), 1);
    CHECK_EQ(restore_with(task, atoms), 1);
    shift = 1;
    CHECK_MISMATCH(task, atoms, "the owner function of set nodes gives the rank");
    shift = 0;
    CHECK_MISMATCH(task, offsets_of_its_own, "has 2 elements, but its offsets leave room for 1");
    if (is_last(task))
        ids[1] = 4;
    x[0][0] = -1;
    CHECK_MISMATCH(
        task, a_mesh,
        path_of("nobody has saved id 4 of set nodes, which rank %d wants", task->size - 1).text);
    CHECK(x[0][0] == -1);
    CHECK_MISMATCH(task, other_columns, "nobody has saved id 4");
    CHECK_TOLD("column nodes/x has the width 2, not 1; there is no column nodes/v; column "
               "nodes/links is ragged");
    CHECK_TOLD("column nodes/weights has the type int32, not int16; column nodes/id is not ragged");
    CHECK_TOLD("set cells has not been named");
}

static int mistake;

DESCRIPTION(a_set_with_a_mistake)
{
    int own = is_last(task) ? mistake : -1;
    if (mistake < 7)
        sion_rows_by_id(sid, "s", own == 0 ? ROWS + 1 : ROWS, ROWS, own == 1 ? NULL : ids);
    else
        sion_rows_by_owner(sid, "s", ROWS, own == 7 ? "y" : "x", SION_TYPE_FLOAT64,
                           own == 8 ? 1 : 2, owners_by_x, &shift);
    sion_column(sid, "s",
                own == 2   ? "id"
                : own == 3 ? "a/b"
                           : "x",
                SION_TYPE_FLOAT64, 2, own == 4 ? NULL : x, own == 5 ? 8 : 0);
    sion_ragged_offsets(sid, "s", "r", own == 6 ? (sion_int64[]){0, 2, 1, 3} : offsets);
}

SERIES_TEST(a_set_that_could_not_be_restored_is_not_saved)
{
    static const char *const texts[] = {
        "and own 4 of them",   "ids of set s are NULL",   "the name s/id is given to",
        "has a slash",         "pointer is NULL",         "cannot lie 8 apart",
        "must rise from 0 on", "s/y, which is not saved", "with that type and width"};
    number_rows(task, 1);
    for (mistake = 0; mistake < COUNT(texts); mistake++)
        CHECK_NOT_SAVED(task, a_set_with_a_mistake, texts[mistake]);
}

static void write_lists(const struct task *task, int step, const int32_t *short_ids,
                        const int64_t *lengths)
{
    int run = open_series(task, FOLDER, "restart=no,quiet"), sid = sion_series_begin(run, step);
    sion_int64 rows = task->rank ? 0 : 2;
    sion_list_write(sid, "nodes/id", SION_TYPE_INT32, rows, short_ids);
    sion_list_write(sid, "nodes/x", SION_TYPE_FLOAT32, 2 * rows, (float[]){1, 2, 3, 4});
    sion_list_write(sid, "nodes/links", SION_TYPE_INT32, rows, (int32_t[]){5, 6});
    sion_attr_write(sid, "nodes/links", "width", SION_TYPE_INT64, 1, &(int64_t){0});
    sion_list_write(sid, "nodes/links/lengths", SION_TYPE_INT64, rows, lengths);
    CHECK(sion_series_end(run, sid) && sion_series_close(run));
}

DESCRIPTION(one_node)
{
    sion_rows_by_id(sid, "nodes", 0, 1, (sion_int64[]){-9});
    sion_column(sid, "nodes", "x", SION_TYPE_FLOAT64, 2, x, 0);
    sion_int64 last = sion_ragged_offsets(sid, "nodes", "links", offsets);
    if (last >= 0 && last <= COUNT(links))
        sion_ragged_column(sid, "nodes", "links", SION_TYPE_INT32, offsets, links);
}

SERIES_TEST(plain_lists_are_a_set_and_none_of_their_numbers_is_trusted)
{
    static const int64_t wrong[][2] = {{3, -1}, {-1, 3}, {1, 0}, {INT64_MAX, 2}, {2, 2}};
    write_lists(task, 1, (int32_t[]){8, -9}, (int64_t[]){0, 2});
    CHECK_EQ(restore_with(task, one_node), 1);
    CHECK(x[0][0] == 3 && x[0][1] == 4 && offsets[1] == 2 && links[1] == 6);
    write_lists(task, 1, (int32_t[]){-9, -9}, (int64_t[]){0, 2});
    CHECK(task->size == 1 || restore_with(task, one_node) == -1);
    CHECK(task->size == 1 || CHECK_TOLD("id -9 of set nodes has been saved twice"));
    allow_messages();
    for (int i = 0; i < COUNT(wrong); i++) {
        write_lists(task, 1, (int32_t[]){8, -9}, wrong[i]);
        CHECK_FAILS(restore_with(task, one_node), -1, DAMAGED, "do not add up");
    }
}

/* Several of these columns fit into a quarter of a record, but not all. */
enum { MEMBERS = 9 };
static struct {
    double x[2];
    int16_t members[MEMBERS], unnamed;
} records[MANY_ROWS];
static const char *owners_column;

DESCRIPTION(narrow_columns)
{
    if (sion_rows_by_owner(sid, "s", MANY_ROWS, owners_column, SION_TYPE_FLOAT64, 2, owners_by_x,
                           &shift) != MANY_ROWS)
        return;
    sion_column(sid, "s", owners_column, SION_TYPE_FLOAT64, 2, records->x, sizeof *records);
    for (int i = 0; i < MEMBERS; i++)
        sion_column(sid, "s", path_of("m%d", i).text, SION_TYPE_INT16, 1, &records->members[i],
                    sizeof *records);
}

SERIES_TEST(narrow_columns_come_back_wherever_the_owners_column_is_among_them)
{
    static const char *const names[] = {"a", "m3x", "m4x", "m7x", "z"};
    for (int n = 0; n < COUNT(names); n++) {
        int wrong = 0;
        owners_column = names[n];
        for (int row = 0; row < MANY_ROWS; row++) {
            records[row].x[0] = task->rank;
            for (int i = 0; i < MEMBERS; i++)
                records[row].members[i] = (int16_t)(row + 100 * i + task->rank);
        }
        CHECK_EQ(save_with(task, "", narrow_columns), 1);
        memset(records, -1, sizeof records);
        CHECK_EQ(restore_with(task, narrow_columns), 1);
        for (int row = 0; row < MANY_ROWS; row++) {
            wrong += records[row].x[0] != task->rank || records[row].unnamed != -1;
            for (int i = 0; i < MEMBERS; i++)
                wrong += records[row].members[i] != row + 100 * i + task->rank;
        }
        CHECK_EQ(wrong, 0);
    }
}
