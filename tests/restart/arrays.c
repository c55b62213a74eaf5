/* Arrays and lists, as every kind of team writes them. */
#include "model.h"

TEAM_TEST(random_selections_of_random_boxes_agree_with_the_model, ON_ALL, 4)
{
    enum { SEEDS = 104 }; /* each type with each number of dimensions */
    static const char *const modes[] = {"bw,keyval=inline", "bw,keyval=inline,endianness=big",
                                        "bw,keyval=inline,nochecksum"};
    allow_messages();
    for (int i = 0; i < COUNT(modes); i++) {
        int sid = open_as(task, writing(task, modes[i], modes[i], 1 + i % 2));
        write_models(sid, SEEDS, task->rank);
        CHECK_CLOSES(task, sid);
    }
    team_barrier(task);
    if (task->rank < COUNT(modes)) {
        int sid = open_serially(modes[task->rank]);
        check_models(sid, SEEDS, task->size);
        CHECK(sion_close(sid));
    }
}

TEAM_TEST(tasks_that_disagree_spoil_only_that_name, ON_ALL, 2)
{
    sion_int64 zero = 0, one = 1, own = 1 + task->rank;
    int sid = open_as(task, writing(task, "odd", "bw,keyval=inline", 1));
    CHECK(sion_array_write(sid, "shape", SION_TYPE_INT8, 1, &own, &zero, &one, "s"));
    CHECK(sion_list_write(sid, "type", task->rank ? SION_TYPE_INT8 : SION_TYPE_UINT8, 1, "t"));
    CHECK(task->rank ? sion_list_write(sid, "form", SION_TYPE_INT8, 1, "f")
                     : sion_array_write(sid, "form", SION_TYPE_INT8, 1, &one, &zero, &one, "f"));
    CHECK(!task->rank || sion_list_write(sid, "sound", SION_TYPE_INT8, 1, "x"));
    CHECK_CLOSES(task, sid);
    team_barrier(task);

    char got = 0;
    sid = open_serially("odd");
    static const char *const names[] = {"form", "shape", "type"};
    for (int i = 0; i < COUNT(names); i++)
        CHECK_REFUSED_WITH(sion_array_read(sid, names[i], &zero, NULL, &one, NULL, &got), 0,
                           names[i], "tasks 0 and 1");
    CHECK(sion_array_read(sid, "sound", &zero, NULL, &one, NULL, &got) && got == 'x');
    CHECK(sion_close(sid));
}

TEAM_TEST(a_task_with_no_elements_may_have_a_chunk_size_of_0, ON_ALL, 4)
{
    const sion_int64 own = task->rank, count = task->rank % 2;
    struct opening opening = {"few", "bw,keyval,atomic", 1, count * 8, .fsblksize = BLOCK};
    int sid = open_as(task, opening);
    CHECK(sion_list_write(sid, "ids", SION_TYPE_INT64, count, &own));
    CHECK_CLOSES(task, sid);

    sion_int64 ids[2] = {0};
    sid = open_serially("few");
    CHECK(sion_array_read(sid, "ids", &(sion_int64){0}, NULL, &(sion_int64){2}, NULL, ids));
    CHECK(ids[0] == 1 && ids[1] == 3 && sion_close(sid));
}
