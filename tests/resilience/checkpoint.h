/* Generations of the sample container under one name. They have the same shape and differ in
 * every byte, so only the data tells a mixture of two from a whole one. */
#ifndef TESTS_CHECKPOINT_H
#define TESTS_CHECKPOINT_H

#include "folder.h"

#define CHECKPOINT "state.sion"

enum { TASKS = 4 };
enum generation { NO_GENERATION, FIRST, SECOND, THIRD, FOURTH };

struct checkpoint {
    const char *mode; /* NULL for none at all */
    int nfiles;
    enum generation generation;
    bool raw; /* written through the FILE */
};

/* The number to give the sample's functions in place of the rank. */
static inline int payload_of(enum generation generation, int rank)
{
    return MAX_TASKS * (int)generation + rank;
}

/* Goes by the first byte of the current stream, and leaves the cursor before it. */
enum generation generation_of_stream(int sid, int rank);

/* How many tasks wrote all their data, and whether open and close succeeded. */
struct attempt {
    int complete;
    bool closed;
};

struct attempt try_to_write(const struct task *task, const struct checkpoint *checkpoint);

/* The body of a team whose argument is a checkpoint. It aborts if anything fails. */
void write_generation(const struct task *task);
void write_checkpoint(const struct kind *kind, struct checkpoint checkpoint);

/* Checks that a serial, a one-rank and a parallel open all give one generation, whole, and returns
 * it. NO_GENERATION means that there is no such file. For all processes, outside a team. */
enum generation generation_at(const struct kind *kind, const char *name);

#endif
