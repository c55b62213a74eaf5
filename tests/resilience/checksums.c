/* Damage is noticed, however the container was written, and sound data is never called bad. */
#include <unistd.h>

#include "checkpoint.h"
#include "sampling.h"

enum { MAX_STREAM = 1 << 13 };

static const struct way {
    struct checkpoint checkpoint;
    int kinds;
} ways[] = {
    {{"bw", 1, FIRST, false}, ON_ALL},
    {{"bw,posix", 2, FIRST, false}, ON_ALL},
    {{"bw,checksum", 2, FIRST, true}, ON_ALL},
    {{"bw,keyval", 2, FIRST, false}, ON_ALL},
    {{"bw,atomic", 2, FIRST, false}, ON_ALL},
    {{"bw,collective,collsize=2", 2, FIRST, false}, ON_PACKING},
    {{"bw,collective,cmerge,collsize=2", 1, FIRST, false}, ON_PACKING},
};

static void in_every_way(const struct kind *kind, void check(const struct checkpoint *))
{
    for (const struct way *way = ways; way < ways + COUNT(ways); way++)
        if (way->kinds & kind->id) {
            enter_new_folder();
            write_checkpoint(kind, way->checkpoint);
            if (world.rank == 0)
                check(&way->checkpoint);
        }
}

/* Of the streams' bytes, those without a checksum. */
static sion_int64 uncovered_bytes(const char *name)
{
    sion_int64 bytes = 0;
    int sid = open_serially(name), files = 0;
    for (const sion_file_info_t *info; (info = sion_get_file_info(sid, files)); files++)
        bytes += info->data_bytes - info->covered_bytes;
    CHECK(files > 0);
    CHECK_EQ(sion_close(sid), 1);
    return bytes;
}

struct range {
    sion_int64 first, count;
    int reports;
};

static void note_damage(void *context, sion_int64 first, sion_int64 count)
{
    struct range *range = context;
    *range = (struct range){first, count, range->reports + 1};
}

static int open_stream(int rank)
{
    int sid = open_serially(CHECKPOINT);
    CHECK(select_stream(sid, rank));
    return sid;
}

/* Byte `at` of that stream is damaged, and no other. */
static void check_damage(const char *file, int rank, sion_int64 at)
{
    char data[MAX_STREAM];
    struct range bad = {0};
    int sid = open_serially(CHECKPOINT);
    for (int other = 0; other < TASKS; other++)
        CHECK_EQ(select_stream(sid, other) && sion_verify(sid, note_damage, &bad), other != rank);
    CHECK(bad.reports == 1 && bad.first <= at && at < bad.first + bad.count);

    struct path cause = path_of("bytes %lld to %lld of task %d", (long long)bad.first,
                                (long long)(bad.first + bad.count - 1), rank);
    CHECK(select_stream(sid, rank));
    CHECK_REFUSED_WITH(sion_fread(data, 1, sizeof data, sid), bad.first, file, cause.text);
    if (sion_get_keyval_mode(sid) == SION_KEYVAL_INLINE) {
        int by_key = open_stream(rank);
        CHECK_REFUSED_WITH(holds_sample(by_key, payload_of(FIRST, rank)), false, file, cause.text);
        CHECK_EQ(sion_close(by_key), 0);
    }
    /* Even a program that checks only its close finds out. */
    CHECK_EQ(sion_close(sid), 0);
}

static void flip_the_ends_of_each_chunk(const struct checkpoint *checkpoint)
{
    CHECK_EQ(uncovered_bytes(CHECKPOINT), 0);
    for (int rank = 0; rank < TASKS; rank++) {
        int sid = open_stream(rank), chunk, chunks = 0;
        sion_int64 offset, *fills, before = 0;
        struct path file = physical_file(CHECKPOINT, rank * sion_get_number_of_files(sid) / TASKS);
        CHECK(sion_get_current_location(sid, &chunk, &offset, &chunks, &fills));
        for (chunk = 0; chunk < chunks; before += fills[chunk++])
            for (offset = 0; offset < fills[chunk];
                 offset += fills[chunk] - 1 + (fills[chunk] == 1)) {
                at_case("%s, task %d, chunk %d", checkpoint->mode, rank, chunk);
                CHECK(sion_seek(sid, rank, chunk, offset));
                flip_bit(file.text, sion_get_position(sid));
                check_damage(file.text, rank, before + offset);
                flip_bit(file.text, sion_get_position(sid));
            }
        CHECK(before > 0 || strstr(checkpoint->mode, "cmerge"));
        CHECK_EQ(sion_close(sid), 1);
    }
}

KIND_TEST(a_flipped_bit_of_data_is_reported_with_file_task_and_range, ON_ALL)
{
    in_every_way(kind, flip_the_ends_of_each_chunk);
}

static void flip_each(const char *file, int64_t from, int64_t to, int step)
{
    for (int64_t at = from; at < to; at = next_in_sample(to, (int)at + step - 1, 8)) {
        at_case("byte %lld of %s", (long long)at, file);
        flip_bit(file, at);
        CHECK_REFUSED_WITH(open_serially(CHECKPOINT), -1, CHECKPOINT, "");
        flip_bit(file, at);
    }
}

static void flip_all_metadata(const struct checkpoint *checkpoint)
{
    struct path file = physical_file(CHECKPOINT, checkpoint->nfiles - 1);
    struct landmarks marks = landmarks_of(file.text);
    flip_each(file.text, 0, PREFIX_AT, 1);
    flip_each(file.text, PREFIX_AT, RANKS_AT, 31);
    flip_each(file.text, RANKS_AT, marks.closing + CLOSING_SIZE, 1);
    flip_each(file.text, marks.table, marks.end, 1);
    marks = landmarks_of(CHECKPOINT);
    flip_each(CHECKPOINT, marks.table, marks.trailer, 1); /* with the mapping */
}

KIND_TEST(a_flipped_bit_of_header_table_or_trailer_fails_the_open, ON_PACKING_GENERIC)
{
    in_every_way(kind, flip_all_metadata);
}

static void flip_together(const struct task *task, const char *file, int64_t at)
{
    team_barrier(task);
    if (task->rank == 0)
        flip_bit(file, at);
    team_barrier(task);
}

TEAM_TEST(damaged_metadata_fails_a_parallel_open_on_all_tasks, ON_SEVERAL_FILES, TASKS)
{
    write_sample(task, "c", "bw", 2);
    for (int number = 0; number < 2; number++) {
        struct path file = physical_file("c", number);
        struct landmarks marks = landmarks_of(file.text);
        const int64_t places[] = {PREFIX_AT + 100, marks.trailer - 8, marks.end - 9};
        for (int i = 0; i < COUNT(places); i++) {
            flip_together(task, file.text, places[i]);
            CHECK_REFUSED_WITH(open_as(task, reading("c")), -1, file.text, "");
            flip_together(task, file.text, places[i]);
        }
    }
    check_sample(task, "c");
}

TEAM_TEST(damaged_data_fails_its_own_read_and_the_close, ON_ALL, TASKS)
{
    write_sample(task, "c", "bw", 1);
    int sid = open_as(task, reading("c"));
    if (task->rank == 1)
        flip_bit("c", sion_get_position(sid) + 10);
    CHECK_CLOSES(task, sid);

    char data[100];
    sid = open_as(task, reading("c"));
    if (task->rank == 1)
        CHECK_REFUSED_WITH(sion_coll_fread(data, 1, sizeof data, sid), 0, "c", "of task 1");
    else
        CHECK(holds_sample(sid, task->rank));
    CHECK_EQ(task->kind->close(sid), failed_close(task));

    /* What is left can still be rescued. */
    struct opening unverified = reading("c");
    unverified.mode = "br,nochecksum";
    sid = open_as(task, unverified);
    if (task->rank == 1)
        CHECK(sion_fread(data, 1, sizeof data, sid) == sizeof data &&
              payload_matches(data, 1, 0, 10) && !payload_matches(data, 1, 0, 11));
    CHECK_CLOSES(task, sid);
}

TEAM_TEST(damage_in_a_large_chunk_costs_one_mebibyte_at_most, ON_GENERIC, 1)
{
    enum { MiB = 1 << 20, SIZE = 3 * MiB + 5, FLIPPED = MiB + 77 };
    static char data[SIZE];
    payload_fill(data, 0, 0, SIZE);
    int sid = open_as(task, (struct opening){CHECKPOINT, "bw", 1, SIZE, BLOCK, .number = 0});
    sion_int64 start = sion_get_position(sid);
    CHECK_EQ(sion_fwrite(data, 1, SIZE, sid), SIZE);
    CHECK_CLOSES(task, sid);
    flip_bit(CHECKPOINT, start + FLIPPED);

    sid = open_stream(0);
    CHECK_REFUSED_WITH(sion_fread(data, 1, SIZE, sid), MiB, CHECKPOINT, "bytes 1048576 to ");
    CHECK(sion_seek(sid, 0, 0, 2 * (sion_int64)MiB));
    CHECK(reads_payload(sid, 0, 2 * (sion_int64)MiB, SIZE - 2 * MiB));
    CHECK(sion_seek(sid, 0, 0, MiB - 1));
    CHECK_REFUSED_WITH(sion_fread(data, MiB + 2, 1, sid), 0, CHECKPOINT, "of task 0");
    CHECK_EQ(sion_close(sid), 0);
}

enum { OWN_BYTES = 50, PATCH_AT = 20, PATCHED_LENGTH = 750 };

/* The library's bytes in two chunks, then the program's own; and a mistake put right by hand. */
static void write_and_patch(const struct task *task, const char *mode, bool patches)
{
    char data[PATCHED_LENGTH];
    payload_fill(data, task->rank, 0, sizeof data);
    char right = data[PATCH_AT];
    data[PATCH_AT] = (char)(patches ? 0 : right);

    FILE *fp = NULL;
    int sid = open_as(
        task, (struct opening){CHECKPOINT, mode, 1, 500, BLOCK, .fp = &fp, .number = task->rank});
    sion_int64 start = sion_get_position(sid);
    CHECK(sion_fwrite(data, 400, 1, sid) && sion_fwrite(data + 400, 300, 1, sid));
    CHECK(sion_ensure_free_space(sid, OWN_BYTES) && fwrite(data + 700, OWN_BYTES, 1, fp));
    off_t end = ftello(fp);
    if (patches)
        CHECK(fseeko(fp, start + PATCH_AT, SEEK_SET) == 0 && fwrite(&right, 1, 1, fp) &&
              fseeko(fp, end, SEEK_SET) == 0);
    CHECK_CLOSES(task, sid);
    check_payload(task, CHECKPOINT, PATCHED_LENGTH);
}

static int open_demanding_checksums(const struct task *task)
{
    struct opening opening = reading(CHECKPOINT);
    opening.mode = "br,checksum";
    return open_as(task, opening);
}

TEAM_TEST(raw_bytes_are_uncovered_and_patched_ones_never_bad, ON_ALL, TASKS)
{
    write_and_patch(task, "bw", false);
    CHECK_EQ(uncovered_bytes(CHECKPOINT), TASKS * OWN_BYTES);
    CHECK_REFUSED_WITH(open_demanding_checksums(task), -1, CHECKPOINT, "no checksum");
    write_and_patch(task, "bw", true);
    CHECK_EQ(uncovered_bytes(CHECKPOINT), TASKS * OWN_BYTES);
}

TEAM_TEST(the_word_checksum_covers_raw_and_patched_bytes, ON_ALL, TASKS)
{
    write_and_patch(task, "bw,checksum", true);
    CHECK_EQ(uncovered_bytes(CHECKPOINT), 0);
    int sid = open_demanding_checksums(task);
    CHECK(holds_payload(sid, task->rank, PATCHED_LENGTH));
    CHECK_CLOSES(task, sid);
}

TEAM_TEST(without_a_trailer_data_is_read_unless_checksums_are_demanded, ON_ALL, TASKS)
{
    write_sample(task, CHECKPOINT, "bw,nochecksum", 2);
    CHECK_EQ(landmarks_of(CHECKPOINT).trailer, 0);
    check_sample(task, CHECKPOINT);
    CHECK_REFUSED_WITH(open_demanding_checksums(task), -1, CHECKPOINT, "no checksum");
}

TEAM_TEST(files_of_different_containers_are_told_apart, ON_SEVERAL_FILES, TASKS)
{
    static const char *const modes[][2] = {
        {"bw", "bw"}, {"bw", "bw,nochecksum"}, {"bw,nochecksum", "bw"}};
    for (int i = 0; i < COUNT(modes); i++) {
        write_sample(task, "c", modes[i][0], 2);
        if (task->rank == 0)
            CHECK_EQ(rename("c.000001", "kept"), 0);
        team_barrier(task);
        write_sample(task, "c", modes[i][1], 2);
        if (task->rank == 0)
            CHECK_EQ(rename("kept", "c.000001"), 0);
        team_barrier(task);
        CHECK_REFUSED_WITH(open_as(task, reading("c")), -1, "c.000001", "container");
        CHECK_REFUSED_WITH(open_serially("c"), -1, "c.000001", "container");
        CHECK_REFUSED_WITH(open_one_rank("c", TASKS - 1), -1, "c.000001", "container");
        team_barrier(task);
    }
}

KIND_TEST(the_samples_of_trailer_version_1_open_and_verify, ON_ALL)
{
    static const char *const samples[] = {"trailer-1-single.sion", "trailer-1-multi.sion"};
    for (int i = 0; i < COUNT(samples); i++) {
        struct path name = corpus_path(path_of("../samples/%s", samples[i]).text);
        CHECK_EQ(generation_at(kind, name.text), FIRST);
        CHECK_EQ(uncovered_bytes(name.text), 0);
    }
}
