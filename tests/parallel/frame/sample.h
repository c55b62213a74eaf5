/* Opening, filling and checking containers in the same way on every kind of team. */
#ifndef TESTS_SAMPLE_H
#define TESTS_SAMPLE_H

#include "../../support/payload.h"
#include "../../support/recipe.h"
#include "frame.h"

enum { BLOCK = 256, SAMPLE_PIECES = 4 };

struct place {
    int file, slot, size, nfiles;
};

/* Where the MPI open would put this task. All -1 for an opening that leaves it to the file. */
struct place place_of(const struct task *task, const struct opening *opening);

/* A mapped open in which each task claims the stream of its own number. */
int open_own_stream(const struct task *task, struct opening *opening);

/* The sample's chunk sizes and pieces differ from task to task, and task 2 writes nothing. */
struct opening writing(const struct task *task, const char *name, const char *mode, int nfiles);
struct opening reading(const char *name);
sion_int64 sample_request(int rank);
int sample_piece(int rank);
int sample_length(int rank);

int open_as(const struct task *task, struct opening opening);
#define CHECK_CLOSES(task, sid) CHECK_EQ((task)->kind->close(sid), 1)

static inline int failed_close(const struct task *task)
{
    return task->kind->id & ON_MAPPED ? -1 : 0;
}

static inline sion_int64 rounded_up(sion_int64 size)
{
    return (size + BLOCK - 1) / BLOCK * BLOCK;
}

/* These work on the current stream: by key if it has keys, by stdio if `fp` is given. */
bool put_sample(int sid, int rank, FILE *fp);
bool holds_sample(int sid, int rank);

/* Whether the next bytes of the current stream are those of that payload; whether it has no more.
 */
bool reads_payload(int sid, int rank, sion_int64 from, sion_int64 size);
bool holds_payload(int sid, int rank, sion_int64 size);
bool is_at_end(int sid);

/* From open to close. */
void write_sample(const struct task *task, const char *name, const char *mode, int nfiles);
void check_sample(const struct task *task, const char *name);
void check_payload(const struct task *task, const char *name, sion_int64 size);

/* Serial and one-rank read handles. */
int open_serially(const char *name);
int open_one_rank(const char *name, int rank);

static inline bool select_stream(int sid, int rank)
{
    return sion_seek(sid, rank, SION_CURRENT_BLK, SION_CURRENT_POS);
}

#endif
