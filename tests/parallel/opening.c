/* The outputs of the parallel opens, and the handles they return. */
#include <sys/stat.h>
#include <unistd.h>

#include "frame/sample.h"

static void check_outputs(const struct task *task, struct opening o, struct place place,
                          sion_int64 chunksize)
{
    char *file = "neither read nor freed", wanted[32] = "out";
    FILE *fp = NULL;
    o.fp = &fp;
    o.file = &file;
    int sid = task->kind->open(task, &o);
    if (!CHECK(sid >= 0))
        return;
    CHECK_EQ(o.chunksize, chunksize);
    CHECK_EQ(o.fsblksize, BLOCK);
    CHECK_EQ(o.number, task->rank);
    CHECK_EQ(o.nfiles, place.nfiles);
    CHECK(fp && fp == sion_get_fp(sid) && ftello(fp) == sion_get_position(sid));
    CHECK_EQ(sion_get_number_of_files(sid), place.nfiles);
    CHECK_EQ(sion_get_filenumber(sid), place.file);
    CHECK_EQ(sion_get_filename(sid), place.file);
    CHECK_EQ(sion_is_serial_opened(sid), 0);
    CHECK(select_stream(sid, task->rank) && select_stream(sid, place.slot));
    CHECK_CLOSES(task, sid);

    if (place.file > 0)
        snprintf(wanted, sizeof wanted, "out.%06d", place.file);
    if (CHECK(strcmp(file, wanted) == 0))
        free(file);
}

TEAM_TEST(opens_report_size_number_file_and_stream, ON_UNMAPPED, 6)
{
    for (int nfiles = 1; nfiles <= 3; nfiles++) {
        at_case("%d files", nfiles);
        struct opening o = writing(task, "out", "bw", nfiles);
        check_outputs(task, o, place_of(task, &o), o.chunksize);
        check_outputs(task, reading("out"), place_of(task, &o), rounded_up(o.chunksize));
    }
}

TEAM_TEST(the_block_size_is_that_of_the_file_system_unless_given, ON_ALL, 4)
{
    for (sion_int32 given = 0; given >= -2; given--) {
        struct stat status;
        struct opening o = writing(task, "automatic", "bw", 2);
        o.fsblksize = given;
        o.chunksize = 1;
        int sid = task->kind->open(task, &o);
        CHECK_EQ(stat("automatic", &status), 0);
        CHECK_EQ(o.fsblksize, task->kind->id & ON_MAPPED ? given : status.st_blksize);
        CHECK_EQ(sion_bytes_avail_in_chunk(sid), status.st_blksize);
        CHECK_CLOSES(task, sid);
    }
}

TEAM_TEST(rank_0_knows_the_mapping_of_several_files, ON_UNMAPPED & ~ON_OPENMP, 6)
{
    write_sample(task, "mapping", "bw", 3);
    int sid = open_as(task, reading("mapping")), size, nfiles;
    sion_int32 *mapping;
    CHECK_EQ(sion_get_mapping(sid, &size, &mapping, &nfiles), 1);
    CHECK_EQ(nfiles, 3);
    if (task->rank == 0 && CHECK_EQ(size, 6))
        CHECK(!memcmp(mapping, (int[]){0, 0, 0, 1, 1, 0, 1, 1, 2, 0, 2, 1}, sizeof(int[12])));
    CHECK_CLOSES(task, sid);
}

TEAM_TEST(raw_writes_count_however_the_file_was_obtained, ON_ALL, 4)
{
    int sid = open_as(task, writing(task, "stdio", "bw", 2));
    CHECK(put_sample(sid, task->rank, sion_get_fp(sid)));
    CHECK_CLOSES(task, sid);
    check_sample(task, "stdio");

    char data[200];
    FILE *fp = stdin;
    struct opening o = writing(task, "posix", "bw,posix", 2);
    o.fp = &fp;
    sid = open_as(task, o);
    CHECK(!fp && run_steps("w100", task->rank, sid, NULL, NULL));
    payload_fill(data, task->rank, 100, sizeof data);
    CHECK_EQ(write(sion_get_fd(sid), data, sizeof data), sizeof data);
    CHECK_CLOSES(task, sid);
    check_payload(task, "posix", 300);
}

TEAM_TEST(continuous_writes_may_exceed_a_chunk, ON_ALL, 4)
{
    int sid = open_as(task, writing(task, "long", "bw,continuous", 2));
    CHECK(run_steps("w4000 c3000 w1", task->rank, sid, NULL, sion_coll_fwrite));
    CHECK_CLOSES(task, sid);
    check_payload(task, "long", 7001);
}

TEAM_TEST(offsets_above_4_gib_work, ON_ALL, 4)
{
    struct opening o = writing(task, "sparse", "bw", 1);
    o.chunksize = 3LL << 30;
    int sid = open_as(task, o);
    CHECK_EQ(sion_get_position(sid) >> 30, 3 * task->rank);
    CHECK(put_sample(sid, task->rank, NULL));
    CHECK_CLOSES(task, sid);
    check_sample(task, "sparse");
}

TEAM_TEST(several_containers_are_open_at_once_and_close_in_any_order, ON_ALL, 4)
{
    const char *names[] = {"a", "b", "c"};
    int sids[COUNT(names)];
    for (int i = 0; i < COUNT(names); i++)
        sids[i] = open_as(task, writing(task, names[i], "bw", 1 + i % 2));
    for (int i = 0; i < COUNT(names); i++)
        CHECK(put_sample(sids[i], task->rank, NULL));
    for (int i = 1; i <= COUNT(names); i++) {
        CHECK_EQ(sion_parclose(sids[i % COUNT(names)]), 1);
        check_sample(task, names[i % COUNT(names)]);
    }
}

TEAM_TEST(a_container_is_overwritten_straight_after_close, ON_ALL, 4)
{
    for (int round = 20; round > 0; round--) {
        char steps[16];
        snprintf(steps, sizeof steps, "w250*%d", round);
        int sid =
            open_as(task, writing(task, "again", round % 3 ? "bw" : "w,posix", 1 + round % 2));
        CHECK(run_steps(steps, task->rank, sid, NULL, NULL));
        CHECK_CLOSES(task, sid);
        check_payload(task, "again", 250LL * round);
    }
}

TEAM_TEST(a_name_may_fill_path_max, ON_ALL, 4)
{
    char name[4096 - sizeof ".000001"] = "";
    for (size_t at = 0; at + sizeof "./long" < sizeof name; at += 2)
        memcpy(name + at, "./long", sizeof "./long");
    write_sample(task, name, "bw", 2);
    check_sample(task, name);
}

TEAM_TEST(thousands_of_opens_leak_nothing, ON_ALL, 2)
{
    allow_messages();
    /* The frame counts descriptors and communicators afterwards. */
    for (int round = 0; round < 350; round++) {
        int nfiles = task->kind->threads == 1 ? 1 + round % 2 : 1;
        bool packed = task->kind->id & ON_PACKING && round % 3 == 0;
        char name[16];
        snprintf(name, sizeof name, "%d", round); /* ext4 syncs a file that is overwritten */
        write_sample(task, name, packed ? "bw,collective" : "bw", nfiles);
        check_sample(task, name);
        CHECK_EQ(open_as(task, writing(task, "no/folder", "bw", nfiles)), -1);
        CHECK_EQ(open_as(task, reading("no file")), -1);
    }
}
