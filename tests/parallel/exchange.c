/* What one interface writes, every other reads. */
#include "frame/sample.h"

enum { TASKS = 6 };

static const struct variant {
    const char *name, *mode;
    int nfiles;
} variants[] = {
    {"plain", "bw", 1},
    {"several", "bw,posix", 3},
    {"packed", "bw,collective,collsize=2", 2},
    {"keyed", "bw,keyval=inline", 2},
};

static void write_variants(const struct task *task)
{
    for (const struct variant *v = variants; v < variants + COUNT(variants); v++) {
        bool warns = task->kind->id == ON_GENERIC && strstr(v->mode, "collective");
        write_sample(task, v->name, warns ? "bw" : v->mode, v->nfiles);
    }
}

static void read_variants(const struct task *task)
{
    const struct kind *writer = task->argument;
    for (int v = 0; v < COUNT(variants); v++) {
        at_case("%s, from %s to %s", variants[v].name, writer->name, task->kind->name);
        check_sample(task, variants[v].name);
    }
}

static void hand_over(const struct kind *writer, const struct kind *reader)
{
    run_team(writer, TASKS, write_variants, NULL);
    run_team(reader, TASKS, read_variants, writer);
}

KIND_TEST(every_parallel_writer_is_read_by_every_parallel_reader, ON_ALL)
{
    for (int other = 0; kind_at(other); other++) {
        hand_over(kind, kind_at(other));
        if (kind_at(other) != kind)
            hand_over(kind_at(other), kind);
    }
}

TEAM_TEST(serial_and_one_rank_readers_read_every_writer, ON_ALL, TASKS)
{
    write_variants(task);
    for (int v = 0; v < COUNT(variants); v++) {
        at_case("%s", variants[v].name);
        int serial = open_serially(variants[v].name);
        int single = open_one_rank(variants[v].name, task->rank);
        CHECK(select_stream(serial, task->rank) && holds_sample(serial, task->rank));
        CHECK(holds_sample(single, task->rank));
        CHECK(sion_close(serial) && sion_close(single));
    }
}

static void write_serially(const struct variant *v)
{
    int ntasks = TASKS, nfiles = v->nfiles, labels[TASKS], *label_list = labels;
    sion_int64 sizes[TASKS], *size_list = sizes;
    sion_int32 fsblksize = BLOCK;
    for (int rank = 0; rank < TASKS; rank++) {
        labels[rank] = rank;
        sizes[rank] = sample_request(rank);
    }
    int sid = sion_open((char *)v->name, v->mode, &ntasks, &nfiles, &size_list, &fsblksize,
                        &label_list, NULL);
    for (int rank = 0; rank < TASKS; rank++)
        CHECK(select_stream(sid, rank) && put_sample(sid, rank, NULL));
    CHECK_EQ(sion_close(sid), 1);
}

TEAM_TEST(every_reader_reads_the_serial_writer, ON_ALL, TASKS)
{
    for (int v = 0; v < COUNT(variants); v++) {
        at_case("%s", variants[v].name);
        if (task->rank == 0)
            write_serially(&variants[v]);
        team_barrier(task);
        check_sample(task, variants[v].name);
    }
}
