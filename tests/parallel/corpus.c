/* The containers that SIONlib 1.7.6 wrote, written again and read by every kind that can. */
#include "../support/corpus.h"
#include "frame/sample.h"

static int writers_of(const struct recipe *r)
{
    if (strcmp(r->afterwards, "-") != 0)
        return 0;
    bool packed = strstr(r->mode, "collective") || strstr(r->mode, "buddy");
    if (strcmp(r->writer, "mpi") == 0)
        return ON_MPI | ON_PACKING_GENERIC | (packed ? 0 : ON_GENERIC);
    if (strcmp(r->writer, "mapped") == 0)
        return ON_MAPPED;
    if (strcmp(r->writer, "hybrid") == 0)
        return ON_HYBRID;
    return strcmp(r->writer, "openmp") == 0 ? ON_OPENMP : 0;
}

static int follow_recipe(const struct task *task, const struct recipe *r)
{
    FILE *fp = NULL;
    struct opening o = {r->container, r->mode,
                        r->nfiles,    r->requests[task->rank],
                        r->fsblksize, .fp = strchr(r->steps[task->rank], 'c') ? NULL : &fp};
    if (r->nfiles == 0) {
        o.colours = r->colours;
        o.keys = r->keys;
    }
    int sid = open_as(task, o);
    if (r->has_reinit)
        CHECK_EQ(task->kind->reinit(sid, r->reinit[task->rank]), 1);
    CHECK(run_steps(r->steps[task->rank], task->rank, sid, fp, sion_coll_fwrite));
    return sid;
}

static int follow_mapped_recipe(const struct task *task, const struct recipe *r)
{
    int ranks[MAX_TASKS], files[MAX_TASKS], slots[MAX_TASKS], count = 0;
    sion_int64 sizes[MAX_TASKS];
    for (int stream = 0; stream < r->ntasks; stream++)
        if (r->holders[stream] == task->rank) {
            ranks[count] = stream;
            sizes[count] = r->requests[stream];
            files[count] = r->files[stream];
            slots[count++] = r->slots[stream];
        }
    struct opening o = {r->container, r->mode, r->nfiles, .fsblksize = r->fsblksize};
    int sid =
        task->kind->open_mapped(task, &o, &(struct claims){count, ranks, sizes, files, slots});
    for (int i = 0; i < count; i++)
        CHECK(select_stream(sid, ranks[i]) &&
              run_steps(r->steps[ranks[i]], ranks[i], sid, NULL, NULL));
    return sid;
}

static void recreate(const struct task *task)
{
    const struct recipe *r = task->argument;
    at_case("%s", r->container);
    int sid = task->kind->open_mapped ? follow_mapped_recipe(task, r) : follow_recipe(task, r);
    CHECK_CLOSES(task, sid);
    /* No barrier: the container is whole on whichever task returns first. */
    CHECK(equals_corpus(r->container, true));
}

KIND_TEST(the_corpus_is_recreated_byte_for_byte, ON_ALL)
{
    struct recipe r;
    int recreated = 0;
    for (int row = 0; recipe_at(row, &r); row++)
        if (writers_of(&r) & kind->id) {
            run_team(kind, r.processes * r.threads, recreate, &r);
            recreated++;
        }
    CHECK(recreated > 0);
}

/* The serial reader is held against the manifest in the serial tests. */
static void compare_with_serial_reader(const struct task *task)
{
    const struct recipe *r = task->argument;
    struct path path = corpus_path(r->container);
    at_case("%s", r->container);

    /* In a single file a mapped reader goes by label, and all others by slot. */
    bool by_label = task->kind->id & ON_MAPPED && r->nfiles == 1 && !strcmp(r->writer, "mapped");
    char got[8192], wanted[sizeof got];
    int serial = open_serially(path.text);
    CHECK(select_stream(serial, by_label ? r->slots[task->rank] : task->rank));
    size_t length = sion_fread(wanted, 1, sizeof wanted, serial);
    CHECK(is_at_end(serial));

    int sid = open_as(task, reading(path.text));
    CHECK_EQ(sion_fread(got, 1, sizeof got, sid), length);
    CHECK(memcmp(got, wanted, length) == 0);
    CHECK_EQ(sion_get_keyval_mode(sid), sion_get_keyval_mode(serial));
    CHECK_EQ(sion_get_file_endianness(sid), sion_get_file_endianness(serial));
    CHECK_CLOSES(task, sid);
    CHECK_EQ(sion_close(serial), 1);
}

KIND_TEST(the_corpus_reads_as_it_does_serially, ON_ALL)
{
    struct recipe r;
    for (int row = 0; recipe_at(row, &r); row++) {
        bool fits = kind->id != ON_HYBRID || r.ntasks % kind->threads == 0;
        bool found = !(kind->id & ON_MAPPED) || r.labels[0] == 0;
        if (fits && found && strcmp(r.afterwards, "killed") != 0)
            run_team(kind, r.ntasks, compare_with_serial_reader, &r);
    }
}
