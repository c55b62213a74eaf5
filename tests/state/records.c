/* Records are matched by the names of their members. */
#include <stddef.h>

#include "described.h"

struct before {
    float v[2];
    int32_t id, dropped;
};

struct after {
    int64_t id;
    char *own; /* no member */
    double v[2];
};

static void name_members_before(int sid, const char *name)
{
    sion_record_member(sid, name, "v", SION_TYPE_FLOAT32, 2, offsetof(struct before, v));
    sion_record_member(sid, name, "id", SION_TYPE_INT32, 1, offsetof(struct before, id));
    sion_record_member(sid, name, "dropped", SION_TYPE_INT32, 1, offsetof(struct before, dropped));
}

static void name_members_after(int sid, const char *name)
{
    sion_record_member(sid, name, "id", SION_TYPE_INT64, 1, offsetof(struct after, id));
    sion_record_member(sid, name, "v", SION_TYPE_FLOAT64, 2, offsetof(struct after, v));
}

static struct before old;
static struct after now[4];

DESCRIPTION(old_records)
{
    int type = SION_TYPE_RECORD(sizeof old);
    sion_int64 id = task->rank;
    old = (struct before){{.5F, 1.5F}, task->rank, 9};
    sion_field(sid, "field", type, &(sion_box){1, {task->size}, {id}, .count = {1}}, &old);
    sion_per_rank(sid, "own", type, 1, &old);
    sion_value(sid, "value", type, 1, &(struct before){{.5F, 1.5F}, 0, 9});
    sion_rows_by_id(sid, "set", 1, 1, &id);
    sion_column(sid, "set", "column", type, 1, &old, 0);
    for (const char *const *name = (const char *[]){"field", "own", "value", "set/column", NULL};
         *name; name++)
        name_members_before(sid, *name);
}

DESCRIPTION(new_records)
{
    int type = SION_TYPE_RECORD(sizeof *now);
    sion_int64 other = (task->rank + 1) % task->size;
    for (int i = 0; i < COUNT(now); i++)
        now[i] = (struct after){-1, .own = "mine"};
    sion_field(sid, "field", type, &(sion_box){1, {task->size}, {other}, .count = {1}}, &now[0]);
    sion_rows_by_id(sid, "set", 1, 1, &other);
    sion_column(sid, "set", "column", type, 1, &now[1], 0);
    for (const char *const *name = (const char *[]){"field", "own", "value", "set/column", NULL};
         *name; name++)
        name_members_after(sid, *name);
    sion_per_rank(sid, "own", type, 1, &now[2]);
    sion_value(sid, "value", type, 1, &now[3]);
    CHECK(sion_has(sid, "field/v") && sion_has(sid, "set/column/id") && !sion_has(sid, "field/w"));
}

DESCRIPTION(wrong_members)
{
    sion_field(sid, "field", SION_TYPE_RECORD(8), &(sion_box){1, {task->size}, .count = {1}}, now);
    sion_record_member(sid, "field", "w", SION_TYPE_FLOAT32, 1, 0);
    sion_record_member(sid, "field", "id", SION_TYPE_INT16, 1, 0);
    sion_record_member(sid, "field", "v", SION_TYPE_FLOAT64, 2, 0);
    sion_value(sid, "value", SION_TYPE_RECORD(sizeof old), 1, now);
    sion_record_member(sid, "value", "id", SION_TYPE_INT32, 1, 0);
    sion_per_rank(sid, "own", SION_TYPE_RECORD(24), 1, now);
}

SERIES_TEST(members_are_found_by_name)
{
    int other = (task->rank + 1) % task->size;
    CHECK_EQ(save_with(task, "", old_records), 1);
    CHECK_EQ(restore_with(task, old_records), 1);
    CHECK_EQ(restore_with(task, new_records), 1);
    for (int i = 0; i < COUNT(now); i++) {
        CHECK_EQ(now[i].id, ((int[]){other, other, task->rank, 0})[i]);
        CHECK(now[i].v[0] == .5 && now[i].v[1] == 1.5 && !strcmp(now[i].own, "mine"));
    }
    CHECK_MISMATCH(task, wrong_members, "the records of field have no member w");
    CHECK_TOLD("member id of field has 1 of int32, not 1 of int16");
    CHECK_TOLD("member v of field does not fit the program's records of 8 bytes");
    CHECK_TOLD("value has been read without its member id in that place");
    CHECK_TOLD("per-rank entry own has the type records of 16 bytes, not records of 24 bytes");
}

SERIES_TEST(the_reads_of_boxes_match_members_too)
{
    sion_box box = {1, {task->size}, {task->size - 1 - task->rank}, .count = {1}};
    CHECK_EQ(save_with(task, "", old_records), 1);
    int run = open_series(task, FOLDER, ""), sid = sion_series_restart(run, NULL);
    name_members_after(sid, "field");
    CHECK(sion_box_read(sid, "field", SION_TYPE_RECORD(sizeof *now), &box, &now[0]));
    CHECK(sion_coll_box_read(sid, "field", SION_TYPE_RECORD(sizeof *now), &box, &now[1]));
    CHECK(now[0].id == *box.start && now[1].id == *box.start && now[0].v[1] == 1.5 &&
          now[1].v[1] == 1.5);
    CHECK_FAILS(sion_array_read(sid, "field", box.start, NULL, box.count, NULL, now), 0, USAGE,
                "read the array as a box");
    CHECK(!sion_series_end(run, sid) && sion_series_close(run));
}
