/* Changing the chunk sizes of an open container. */
#include "frame/sample.h"

enum { ON_REINIT = ON_MPI | ON_GENERIC | ON_PACKING_GENERIC };

TEAM_TEST(reinit_lays_the_files_out_as_an_open_would, ON_REINIT, 4)
{
    FILE *fp = NULL;
    struct opening o = writing(task, "changed", "bw", 2);
    o.chunksize = 100000;
    o.fp = &fp;
    int sid = open_as(task, o), fresh = open_as(task, writing(task, "fresh", "bw", 2));
    CHECK_EQ(task->kind->reinit(sid, 1), 1);
    CHECK_EQ(sion_generic_parreinit(sid, sample_request(task->rank)), 1);
    CHECK(fp == sion_get_fp(sid));
    CHECK_EQ(ftello(fp), sion_get_position(fresh));
    CHECK(put_sample(sid, task->rank, fp));
    CHECK_EQ(sion_generic_parclose(sid), 1);
    CHECK_CLOSES(task, fresh);
    check_sample(task, "changed");
}

TEAM_TEST(after_reinit_chunks_roll_over_at_the_unrounded_request, ON_REINIT, 2)
{
    int sid = open_as(task, writing(task, "changed", "bw", 1));
    CHECK_EQ(task->kind->reinit(sid, 100), 1);
    CHECK(run_steps("w60 w60", task->rank, sid, NULL, NULL));
    CHECK_CLOSES(task, sid);

    struct opening o = reading("changed");
    sid = task->kind->open(task, &o);
    CHECK_EQ(o.chunksize, BLOCK);
    CHECK_EQ(sion_bytes_avail_in_chunk(sid), 60);
    CHECK_CLOSES(task, sid);
}

TEAM_TEST(reinit_keeps_a_packed_handle_packed, ON_REINIT & ~ON_GENERIC, 4)
{
    struct opening o = writing(task, "packed", "bw,collective,collsize=4", 1);
    o.chunksize = 10;
    int sid = open_as(task, o);
    CHECK_EQ(task->kind->reinit(sid, sample_request(task->rank)), 1);
    CHECK(put_sample(sid, task->rank, NULL));
    CHECK_CLOSES(task, sid);

    o = reading("packed");
    sid = task->kind->open(task, &o);
    CHECK_EQ(o.chunksize, ((int[]){300, 400, 500, 848})[task->rank]);
    CHECK(holds_sample(sid, task->rank));
    CHECK_CLOSES(task, sid);
}

TEAM_TEST(a_refused_reinit_is_refused_everywhere_and_loses_nothing, ON_REINIT, 4)
{
    int sid = open_as(task, writing(task, "kept", "bw", 2));
    CHECK_REFUSED_WITH(task->kind->reinit(sid, task->rank == 3 ? -1 : 10), 0, "kept", "chunk size");
    CHECK(put_sample(sid, task->rank, NULL));
    CHECK_REFUSED_WITH(task->kind->reinit(sid, 10), 0, "kept", "written"); /* task 2 has not */
    CHECK_CLOSES(task, sid);

    sid = open_as(task, reading("kept"));
    CHECK_REFUSED_WITH(task->kind->reinit(sid, 10), 0, "kept", "read");
    CHECK(holds_sample(sid, task->rank));
    CHECK_CLOSES(task, sid);
    CHECK_REFUSED_WITH(task->kind->reinit(sid, 10), -1, "", "handle");
}
