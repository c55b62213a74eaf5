/* The sample container, which most tests write in one way and read in another. */
#include "sample.h"

enum { SAMPLE_KEY = 7 };

static int colour_of(const struct task *task, const struct opening *o, int rank)
{
    if (o->colours)
        return o->colours[rank];
    int threads = task->kind->id == ON_HYBRID ? task->kind->threads : 1;
    int share = task->size / threads / o->nfiles;
    int file = rank / threads / (share > 0 ? share : 1);
    return file < o->nfiles ? file : o->nfiles - 1;
}

static int slot_of(const struct task *task, const struct opening *o, int rank)
{
    int slot = 0;
    for (int other = 0; other < task->size; other++)
        if (colour_of(task, o, other) == colour_of(task, o, rank))
            slot += o->keys && o->keys[other] != o->keys[rank] ? o->keys[other] < o->keys[rank]
                                                               : other < rank;
    return slot;
}

struct place place_of(const struct task *task, const struct opening *o)
{
    if (o->nfiles < 1 && !o->colours)
        return (struct place){-1, -1, -1, -1};
    struct place place = {.slot = slot_of(task, o, task->rank)};
    for (int other = 0; other < task->size; other++) {
        bool together = colour_of(task, o, other) == colour_of(task, o, task->rank);
        bool leads = slot_of(task, o, other) == 0;
        if (together && leads)
            place.file = place.nfiles;
        place.size += together;
        place.nfiles += leads;
    }
    if (!o->colours)
        place.nfiles = o->nfiles;
    return place;
}

int open_own_stream(const struct task *task, struct opening *o)
{
    struct place place = place_of(task, o);
    o->number = task->rank;
    struct claims claims = {1, &o->number, &o->chunksize, &place.file, &place.slot};
    return task->kind->open_mapped(task, o, &claims);
}

sion_int64 sample_request(int rank)
{
    return 300 + 100 * (rank % MAX_TASKS);
}

int sample_piece(int rank)
{
    return rank == 2 ? 0 : 200 + 70 * (rank % MAX_TASKS);
}

int sample_length(int rank)
{
    return SAMPLE_PIECES * sample_piece(rank);
}

struct opening writing(const struct task *task, const char *name, const char *mode, int nfiles)
{
    nfiles = task->kind->id & ON_SEVERAL_FILES ? nfiles : 1;
    return (struct opening){name, mode, nfiles, sample_request(task->rank), BLOCK, .number = -7};
}

struct opening reading(const char *name)
{
    return (struct opening){name, "br", -7, -7, -7, .number = -7};
}

int open_as(const struct task *task, struct opening opening)
{
    return task->kind->open(task, &opening);
}

static bool has_keys(int sid)
{
    return sion_get_keyval_mode(sid) == SION_KEYVAL_INLINE;
}

bool put_sample(int sid, int rank, FILE *fp)
{
    char steps[64];
    if (has_keys(sid))
        snprintf(steps, sizeof steps, "k%d:%d", SAMPLE_KEY, sample_length(rank));
    else
        snprintf(steps, sizeof steps, "%c%d*%d", fp ? 'f' : 'c', sample_piece(rank), SAMPLE_PIECES);
    return run_steps(steps, rank, sid, fp, sion_coll_fwrite);
}

bool holds_sample(int sid, int rank)
{
    if (!has_keys(sid))
        return holds_payload(sid, rank, sample_length(rank));
    char data[RECIPE_MAX_WRITE];
    size_t size = sion_fread_key(data, SAMPLE_KEY, 1, sizeof data, sid);
    return size == (size_t)sample_length(rank) && CHECK(payload_matches(data, rank, 0, size));
}

/* A read may come up short, but wrong bytes are a failure in whatever test. */
bool reads_payload(int sid, int rank, sion_int64 from, sion_int64 size)
{
    char data[1000];
    for (sion_int64 end = from + size; from < end; from += sizeof data) {
        size_t wanted = end - from < (sion_int64)sizeof data ? (size_t)(end - from) : sizeof data;
        if (sion_fread(data, 1, wanted, sid) != wanted ||
            !CHECK(payload_matches(data, rank, from, wanted)))
            return false;
    }
    return true;
}

bool is_at_end(int sid)
{
    char byte;
    return sion_fread(&byte, 1, 1, sid) == 0 && sion_feof(sid) == 1;
}

bool holds_payload(int sid, int rank, sion_int64 size)
{
    return reads_payload(sid, rank, 0, size) && is_at_end(sid);
}

void write_sample(const struct task *task, const char *name, const char *mode, int nfiles)
{
    int sid = open_as(task, writing(task, name, mode, nfiles));
    CHECK(put_sample(sid, task->rank, NULL));
    CHECK_CLOSES(task, sid);
}

void check_sample(const struct task *task, const char *name)
{
    int sid = open_as(task, reading(name));
    CHECK(holds_sample(sid, task->rank));
    CHECK_CLOSES(task, sid);
}

void check_payload(const struct task *task, const char *name, sion_int64 size)
{
    int sid = open_as(task, reading(name));
    CHECK(holds_payload(sid, task->rank, size));
    CHECK_CLOSES(task, sid);
}

int open_serially(const char *name)
{
    int ntasks, nfiles;
    sion_int32 fsblksize;
    return sion_open((char *)name, "rb", &ntasks, &nfiles, NULL, &fsblksize, NULL, NULL);
}

int open_one_rank(const char *name, int rank)
{
    sion_int64 chunksize;
    sion_int32 fsblksize;
    return sion_open_rank((char *)name, "rb", &chunksize, &fsblksize, &rank, NULL);
}
