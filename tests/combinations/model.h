/* What the manual promises of each pair of mode words, and the bytes that each stream must hold.
 *
 * A trial is one pair under one kind of open. The order of the words, the number of files, the
 * sizes of the writes, a router, the lost file and the moment of a death come from a seed.
 * So does the sample of the pairs that is tried unless SION_TEST_FULL is set.
 * PAIRS_SEED=N chooses another, and PAIRS_ONLY=TEXT runs the trials whose titles contain TEXT. */
#ifndef TESTS_COMBINATIONS_MODEL_H
#define TESTS_COMBINATIONS_MODEL_H

#include "../resilience/folder.h"

#define NAME "pair.sion"

enum { PROCESSES = 3, ROUNDS = 16, MAX_STREAM = 8192 };

/* What words do. */
enum {
    APPEND = 1 << 0,
    POSIX = 1 << 1,
    OWN_IO = 1 << 2, /* the word is about the program's own writes, so the trial makes one */
    KEYVAL = 1 << 3,
    BIG = 1 << 4,
    LITTLE = 1 << 5,
    CONTINUOUS = 1 << 6,
    PACKED = 1 << 7,
    MERGE = 1 << 8,
    MSA = 1 << 9,
    NOCHECKSUM = 1 << 10,
    SYNC = 1 << 11,
    ATOMIC = 1 << 12,
    BUDDY = 1 << 13,
    NODEFILES = 1 << 14,
    ASYNC = 1 << 15,
    STAGE = 1 << 16,
    KEEPSTAGED = 1 << 17,
    ROUTER = 1 << 18,
    CHECKSUM = 1 << 19,
    COMPLETE = 1 << 20,
    QUIET = 1 << 21,
    TWO_FILES = 1 << 22,
    COLLSIZE = 1 << 23,
    PARITY = 1 << 24,
    GROUPS_OF_TWO = 1 << 25,
    COMPRESS = 1 << 26,
    LIVE = 1 << 27,
    STATS = 1 << 28,
    ANY_SIZE = 1 << 29, /* not a word, but the open that takes no sizes */
};

struct trial {
    const struct kind *kind;
    unsigned seed;
    int asked, effects; /* of the words, and what is left of that under this kind of open */
    int copies, parities, streams;
    int files_asked, files;
    char title[256];
    char mode[128], first_mode[128], read_mode[128]; /* the second is for generation 1 */
};

/* sion_open as a team of one task, which writes all streams. */
extern const struct kind serial_kind;

/* MPI ranks that write through sion_paropen_any_mpi, in the program that has MPI. */
extern struct kind any_size_kind;

/* Calls `run` for each trial, in an empty folder and with its router set. For all processes. */
void for_each_trial(const struct kind *kind, void run(const struct trial *trial));
void run_tasks(const struct trial *trial, void body(const struct task *task));

/* A number below `limit`, the same on all tasks for the same `purpose`. */
int draw(const struct trial *trial, int purpose, int limit);

static inline bool has(const struct trial *trial, int effects)
{
    return trial->effects & effects;
}

/* A pair that the manual excludes may also work, under an open that ignores one of the two. */
bool must_be_refused(const struct trial *trial);
bool may_be_refused(const struct trial *trial);
bool explains_refusal(const struct trial *trial, const char *message);

int file_of(const struct trial *trial, int stream);
sion_int64 request_of(int stream);

/* Where that physical file lies: of the container for copy -1, else of that buddy copy or parity.
 */
struct path stored_file(const struct trial *trial, int copy, int file);

int open_writer(const struct task *task, const struct trial *trial, const char *mode);
bool write_rounds(const struct task *task, const struct trial *trial, int sid, int generation,
                  int from, int to);
bool flush_streams(const struct task *task, const struct trial *trial, int sid);
bool closes(const struct task *task, int sid);
int open_all_streams(const char *name, const char *mode);

struct bytes {
    size_t size;
    unsigned char data[MAX_STREAM];
};

/* The stream after so many rounds of generation 1 or 2. An append has all of 1 before 2. */
struct bytes modelled(const struct trial *trial, int stream, int generation, int rounds);
struct bytes read_stream(int sid);
bool starts_with(const struct bytes *whole, const struct bytes *start);
bool are_equal(const struct bytes *one, const struct bytes *other);

/* sion_paropen_any_mpi on the task's team, in the program that has MPI. */
extern int (*open_on_any_ranks)(const struct task *task, const char *mode);

#endif
