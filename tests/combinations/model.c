/* The words, the trials that are made of them, and the writes of a trial. */
#include "model.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../resilience/sampling.h"
#include "format/codec.h"

/* A new word is a line here. If it has an effect, give that a bit in model.h and a check in
 * pairs.c. A word that means nothing without others also has a line with those. */
static const struct word {
    const char *text;
    int sets, clears, copies, parities;
} words[] = {
    {"append", .sets = APPEND},
    {"ansi", .sets = OWN_IO, .clears = POSIX},
    {"posix", .sets = OWN_IO | POSIX},
    {"keyval", .sets = KEYVAL},
    {"endianness=big", .sets = BIG, .clears = LITTLE},
    {"endianness=little", .sets = LITTLE, .clears = BIG},
    {"continuous", .sets = CONTINUOUS},
    {"collective", .sets = PACKED},
    {"collsize=2", .sets = COLLSIZE},
    {"cmerge", .sets = MERGE},
    {"collective,cmerge", .sets = PACKED | MERGE},
    {"collective,collsize=2,collmsa", .sets = PACKED | MSA},
    {"checksum", .sets = CHECKSUM | OWN_IO, .clears = NOCHECKSUM},
    {"nochecksum", .sets = NOCHECKSUM, .clears = CHECKSUM},
    {"sync", .sets = SYNC},
    {"atomic", .sets = ATOMIC | SYNC},
    {"buddy", .sets = BUDDY, .copies = 1},
    {"buddy=2", .sets = BUDDY, .copies = 2},
    {"buddy=3", .sets = BUDDY, .copies = 3}, /* always too many for the files */
    {"parity", .sets = PARITY, .parities = 1},
    {"parity=2", .sets = PARITY, .parities = 2},
    {"group=2", .sets = GROUPS_OF_TWO},
    {"parity,group=2", .sets = PARITY | GROUPS_OF_TWO, .parities = 1},
    {"nodefiles", .sets = NODEFILES},
    {"async=4K", .sets = ASYNC},
    {"stage=local", .sets = STAGE},
    {"keepstaged", .sets = KEEPSTAGED},
    {"buffered", .sets = 0},
    {"compress", .clears = COMPRESS},
    {"compress=lz4", .sets = COMPRESS}, /* must leave records that are no arrays alone */
    {"keyval,compress=lz4", .sets = KEYVAL | COMPRESS},
    {"stripes=2", .sets = 0}, /* tests/lustre has their effects */
    {"stripesize=1M", .sets = 0},
    {"complete", .sets = COMPLETE},
    {"overlaps=any", .sets = 0}, /* tests/arrays has its effect */
    {"quiet", .sets = QUIET},
    {"live", .sets = LIVE}, /* no writer takes it, but every trial reads with it */
    {"stats", .sets = STATS},
    {"files=2", .sets = TWO_FILES},
    {"", .sets = ROUTER},
};

static const struct conflict {
    int effects;
    const char *one, *other; /* as messages name them */
} conflicts[] = {
    {APPEND | ATOMIC, "append", "atomic"},     {APPEND | STAGE, "append", "stage"},
    {APPEND | BUDDY, "append", "buddy"},       {APPEND | MERGE, "append", "cmerge"},
    {STAGE | BUDDY, "stage", "buddy"},         {APPEND | PARITY, "append", "parity"},
    {BUDDY | PARITY, "buddy", "parity"},       {STAGE | PARITY, "stage", "parity"},
    {STAGE | ROUTER, "stage", "a router"},     {NODEFILES | MSA, "nodefiles", "collmsa"},
    {APPEND | COMPLETE, "append", "complete"}, {TWO_FILES | NODEFILES, "files", "nodefiles"},
};

enum { KEY = 7, LONG_WRITE = BLOCK + 50, ONE_IN = 6 };
enum { FOR_ORDER = 1, FOR_FILES, FOR_ROUTER, FOR_AGREEMENT, FOR_SAMPLE, FOR_SIZES = 1000 };

int (*open_on_any_ranks)(const struct task *task, const char *mode);
struct kind any_size_kind;

int draw(const struct trial *trial, int purpose, int limit)
{
    return seeded_number(trial->seed, purpose, limit);
}

/* Refusals */

static bool are_in_conflict(int effects)
{
    for (int i = 0; i < COUNT(conflicts); i++)
        if ((effects & conflicts[i].effects) == conflicts[i].effects)
            return true;
    return false;
}

static bool has_too_few_files(const struct trial *trial)
{
    return has(trial, BUDDY) && trial->copies >= trial->files;
}

/* Only MPI ranks can play different nodes, and nodefiles is tried on one. */
static bool has_nodes(const struct trial *trial)
{
    return has(trial, PARITY) && trial->kind->id & ON_WORLD && !has(trial, NODEFILES);
}

static bool cannot_form_groups(const struct trial *trial)
{
    if (!has(trial, PARITY))
        return has(trial, GROUPS_OF_TWO);
    int groups = has(trial, GROUPS_OF_TWO) ? (trial->files + 1) / 2 : 1;
    return !has_nodes(trial) || trial->files / groups <= trial->parities;
}

/* An append finds out from the container whether it has keys. */
static bool cannot_compress(const struct trial *trial)
{
    bool is_built = codec_check_built(LZ4) == 0;
    error_forget(); /* or it would be taken for the cause of this thread's next failure */
    return has(trial, COMPRESS) && (!has(trial, KEYVAL | APPEND) || !is_built);
}

static bool cannot_regroup(const struct trial *trial)
{
    return has(trial, MSA) && (trial->kind->id != ON_MPI || has(trial, ANY_SIZE));
}

static bool contradicts_open(const struct trial *trial)
{
    return has(trial, TWO_FILES) && trial->files_asked != 2;
}

bool must_be_refused(const struct trial *trial)
{
    return are_in_conflict(trial->effects) || has_too_few_files(trial) || cannot_regroup(trial) ||
           contradicts_open(trial) || cannot_form_groups(trial) || cannot_compress(trial) ||
           has(trial, LIVE);
}

bool may_be_refused(const struct trial *trial)
{
    return must_be_refused(trial) || are_in_conflict(trial->asked) ||
           (has(trial, COMPRESS) && !has(trial, KEYVAL));
}

static bool names_both(const char *message, const char *one, const char *other)
{
    return strstr(message, path_of("%s does not combine with %s", one, other).text);
}

bool explains_refusal(const struct trial *trial, const char *message)
{
    for (const struct conflict *it = conflicts; it < conflicts + COUNT(conflicts); it++)
        if ((trial->asked & it->effects) == it->effects &&
            (names_both(message, it->one, it->other) || names_both(message, it->other, it->one)))
            return true;
    return (has_too_few_files(trial) && strstr(message, "buddy") && strstr(message, "files")) ||
           (cannot_form_groups(trial) && strstr(message, "parity") && strstr(message, "group")) ||
           (has(trial, COMPRESS) && strstr(message, "compress")) ||
           (has(trial, LIVE) && strstr(message, "live")) ||
           (contradicts_open(trial) && strstr(message, "files=2")) ||
           (cannot_regroup(trial) && strstr(message, "collmsa"));
}

/* Trials */

static int effects_under(const struct kind *kind, int asked)
{
    int effects = asked | (kind == &any_size_kind ? ANY_SIZE : 0);
    if (kind->id & ON_MAPPED)
        effects &= ~BUDDY;
    if (effects & BUDDY)
        effects |= PACKED; /* as in SIONlib */
    if (!(kind->id & ON_UNMAPPED))
        effects &= ~(PACKED | MSA);
    if (kind->id == ON_GENERIC || (kind->id == ON_PACKING_GENERIC && asked & NODEFILES))
        effects &= ~PACKED; /* with a warning */
    if (!(effects & PACKED))
        effects &= ~MERGE;
    if (!(effects & STAGE))
        effects &= ~KEEPSTAGED;
    if (effects & (KEYVAL | MERGE))
        effects &= ~OWN_IO; /* there is no place for plain bytes of a task's own */
    return effects;
}

static void add_text(char *mode, size_t size, const char *text)
{
    size_t length = strlen(mode);
    if (*text)
        snprintf(mode + length, size - length, ",%s", text);
}

static void add_word(struct trial *trial, const struct word *word)
{
    trial->asked = (trial->asked & ~word->clears) | word->sets;
    trial->copies = word->copies ? word->copies : trial->copies;
    trial->parities = word->parities ? word->parities : trial->parities;
    if (word->sets & APPEND) {
        trial->mode[1] = 'a';
        return;
    }
    add_text(trial->mode, sizeof trial->mode, word->text);
    add_text(trial->first_mode, sizeof trial->first_mode, word->text);
    add_text(trial->read_mode, sizeof trial->read_mode, word->text);
}

static struct trial trial_of(const struct kind *kind, unsigned seed, int one, int other)
{
    struct trial trial = {kind, seed, .mode = "bw", .first_mode = "bw", .read_mode = "br"};
    bool swapped = draw(&trial, FOR_ORDER, 2);
    add_word(&trial, &words[swapped ? other : one]);
    if (one != other)
        add_word(&trial, &words[swapped ? one : other]);
    if (draw(&trial, FOR_ROUTER, 4) == 0 && !are_in_conflict(trial.asked | ROUTER))
        trial.asked |= ROUTER;
    trial.effects = effects_under(kind, trial.asked);
    trial.streams = PROCESSES * (kind->id == ON_HYBRID ? kind->threads : 1);

    int files = 1 + draw(&trial, FOR_FILES, PROCESSES);
    if (files <= trial.copies)
        files = trial.copies < PROCESSES ? trial.copies + 1 : PROCESSES;
    if (files <= trial.parities)
        files = trial.parities + 1;
    /* With a file for each task there is nothing to pack or to gather. collmsa makes two groups. */
    if (trial.asked & MSA || (trial.asked & (PACKED | MERGE | ASYNC) && files == PROCESSES &&
                              trial.copies < 2 && trial.parities < 2))
        files = 2;
    /* The frame expects a generic open to keep each task in the file that it asked for. */
    if (has(&trial, NODEFILES) && kind->id & (ON_GENERIC | ON_PACKING_GENERIC))
        files = 1;
    if (has(&trial, TWO_FILES) && (has(&trial, ANY_SIZE) || draw(&trial, FOR_AGREEMENT, 4)))
        files = 2;
    trial.files_asked = kind->id == ON_OPENMP ? 1 : files;
    trial.files = has(&trial, NODEFILES) ? 1 : trial.files_asked;

    if (may_be_refused(&trial))
        strcpy(trial.first_mode, "bw");
    snprintf(trial.title, sizeof trial.title, "%s%s, %d files, %s", trial.mode,
             has(&trial, ROUTER) ? " and a router" : "", trial.files_asked, kind->name);
    return trial;
}

static int route(const char *name, char *path)
{
    const char *slash = strrchr(name, '/');
    snprintf(path, PATH_MAX, "routed/%s", slash ? slash + 1 : name);
    return 0;
}

void for_each_trial(const struct kind *kind, void run(const struct trial *trial))
{
    const char *only = getenv("PAIRS_ONLY"), *chosen = getenv("PAIRS_SEED");
    unsigned seed = (chosen ? (unsigned)strtoul(chosen, NULL, 10) : 1) * 256 + (unsigned)kind->id;
    /* Each trial looks at the messages for itself. */
    allow_messages();
    for (int one = 0; one < COUNT(words); one++)
        for (int other = one; other < COUNT(words); other++) {
            struct trial trial = trial_of(kind, (seed * 64 + one) * 64 + other, one, other);
            /* Chunks of a MiB make a trial slow, so that open gets a smaller sample. */
            int one_in = has(&trial, ANY_SIZE) ? 8 * ONE_IN : ONE_IN;
            if (only ? !strstr(trial.title, only) : !is_in_sample(trial.seed, FOR_SAMPLE, one_in))
                continue;
            at_case("%s", trial.title);
            enter_new_folder();
            CHECK(mkdir("local", 0755) == 0 || errno == EEXIST);
            CHECK(mkdir("routed", 0755) == 0 || errno == EEXIST);
            sion_set_router(has(&trial, ROUTER) ? route : NULL);
            if (has_nodes(&trial))
                CHECK_EQ(setenv("SION_NODE", path_of("node%d", world.rank).text, 1), 0);
            run(&trial);
            CHECK_EQ(unsetenv("SION_NODE"), 0);
        }
    sion_set_router(NULL);
}

void run_tasks(const struct trial *trial, void body(const struct task *task))
{
    run_team(trial->kind, trial->kind == &serial_kind ? 1 : trial->streams, body, trial);
    at_case("%s", trial->title);
}

/* Layout */

int file_of(const struct trial *trial, int stream)
{
    if (has(trial, MSA))
        return stream % 2;
    /* Three processes are dealt one to a file, and the last file takes the rest. */
    int process = stream * PROCESSES / trial->streams;
    return process < trial->files ? process : trial->files - 1;
}

/* All requests together fit a block, so a packed file is one group. */
sion_int64 request_of(int stream)
{
    return 24 + 4 * stream;
}

struct path stored_file(const struct trial *trial, int copy, int file)
{
    const char *name = has(trial, ROUTER) ? "routed/" NAME : NAME;
    const char *scheme = has(trial, PARITY) ? "PARITY" : "BUDDY";
    return physical_file(copy < 0 ? name : path_of("%s_%s_%02d", name, scheme, copy).text, file);
}

/* Writing */

static int alone(const struct task *task, int value)
{
    (void)task;
    return value;
}

static void run_alone(struct task team)
{
    perform(&team);
}

const struct kind serial_kind = {"serial", 0, 1, run_alone, alone, .close = sion_close};

int open_writer(const struct task *task, const struct trial *trial, const char *mode)
{
    if (task->kind != &serial_kind)
        return open_as(task, (struct opening){NAME, mode, trial->files_asked,
                                              request_of(task->rank), BLOCK, .number = task->rank});
    sion_int64 requests[PROCESSES], *sizes = requests;
    int numbers[PROCESSES], *ranks = numbers, ntasks = PROCESSES, nfiles = trial->files_asked;
    sion_int32 fsblksize = BLOCK;
    for (int stream = 0; stream < PROCESSES; stream++) {
        requests[stream] = request_of(stream);
        numbers[stream] = stream;
    }
    return sion_open(NAME, mode, &ntasks, &nfiles, &sizes, &fsblksize, &ranks, NULL);
}

int open_all_streams(const char *name, const char *mode)
{
    int ntasks, nfiles;
    sion_int32 fsblksize;
    return sion_open((char *)name, mode, &ntasks, &nfiles, NULL, &fsblksize, NULL, NULL);
}

bool flush_streams(const struct task *task, const struct trial *trial, int sid)
{
    if (task->kind != &serial_kind)
        return sion_flush(sid);
    bool flushed = true;
    for (int stream = 0; stream < trial->streams; stream++)
        flushed = flushed && select_stream(sid, stream) && sion_flush(sid);
    return flushed;
}

bool closes(const struct task *task, int sid)
{
    return task->kind->close(sid) == 1;
}

/* What a refused pair must leave alone is written without the words. */
static bool is_plain(const struct trial *trial, int generation)
{
    return generation == 1 && may_be_refused(trial);
}

/* Puts the bytes of one write at `data`, and gives their number. */
static size_t make_write(const struct trial *trial, int stream, int generation, int round,
                         unsigned char *data)
{
    int request = (int)request_of(stream), number = MAX_TASKS * generation + stream;
    size_t size = request - draw(trial, FOR_SIZES + ROUNDS * number + round, request / 2);
    if (round == 1 && has(trial, CONTINUOUS) && !is_plain(trial, generation))
        size = LONG_WRITE;
    payload_fill(data, number, 17 * round, size);
    return size;
}

static bool write_own(const struct trial *trial, int sid, const void *data, size_t size)
{
    if (!sion_ensure_free_space(sid, (sion_int64)size))
        return false;
    if (has(trial, POSIX))
        return write(sion_get_fd(sid), data, size) == (ssize_t)size;
    FILE *fp = sion_get_fp(sid);
    return fp && fwrite(data, size, 1, fp) == 1;
}

bool write_rounds(const struct task *task, const struct trial *trial, int sid, int generation,
                  int from, int to)
{
    bool serial = task->kind == &serial_kind, written = true;
    bool plain = is_plain(trial, generation);
    for (int round = from; round < to; round++)
        for (int stream = task->rank; stream < (serial ? PROCESSES : task->rank + 1); stream++) {
            unsigned char data[LONG_WRITE];
            size_t size = make_write(trial, stream, generation, round, data);
            written &= !serial || select_stream(sid, stream);
            if (has(trial, KEYVAL) && !plain)
                written &= sion_fwrite_key(data, KEY, size, 1, sid) == 1;
            else if (has(trial, OWN_IO) && !plain && round == ROUNDS - 1)
                written &= write_own(trial, sid, data, size);
            else
                written &= sion_coll_fwrite(data, size, 1, sid) == 1;
        }
    return written;
}

/* Reading */

static int collector_of(const struct trial *trial, int stream, int generation)
{
    if (!has(trial, MERGE) || has(trial, KEYVAL) || is_plain(trial, generation))
        return stream;
    /* The chunks of the open without sizes fill their blocks, so `collective` groups none. */
    if (has(trial, ANY_SIZE) && trial->asked & PACKED && !has(trial, COLLSIZE))
        return stream;
    int first = 0;
    while (file_of(trial, first) != file_of(trial, stream))
        first++;
    return first;
}

static void add_rounds(struct bytes *bytes, const struct trial *trial, int stream, int generation,
                       int rounds)
{
    for (int round = 0; round < rounds; round++)
        for (int writer = 0; writer < trial->streams; writer++)
            if (collector_of(trial, writer, generation) == stream)
                bytes->size +=
                    make_write(trial, writer, generation, round, bytes->data + bytes->size);
}

struct bytes modelled(const struct trial *trial, int stream, int generation, int rounds)
{
    struct bytes bytes = {0};
    if (generation == 2 && has(trial, APPEND))
        add_rounds(&bytes, trial, stream, 1, ROUNDS);
    add_rounds(&bytes, trial, stream, generation, rounds);
    return bytes;
}

struct bytes read_stream(int sid)
{
    struct bytes bytes = {0};
    bool keyed = sion_get_keyval_mode(sid) == SION_KEYVAL_INLINE;
    /* A read by key ends with its record. */
    for (size_t got = 1; got > 0; bytes.size += got) {
        unsigned char *end = bytes.data + bytes.size;
        size_t room = MAX_STREAM - bytes.size;
        got = keyed ? sion_fread_key(end, KEY, 1, room, sid) : sion_fread(end, 1, room, sid);
    }
    return bytes;
}

bool starts_with(const struct bytes *whole, const struct bytes *start)
{
    return start->size <= whole->size && memcmp(whole->data, start->data, start->size) == 0;
}

bool are_equal(const struct bytes *one, const struct bytes *other)
{
    return one->size == other->size && starts_with(one, other);
}
