/* The frame of the parallel tests.
 *
 * A test is written once, for one task of a team, and runs on every kind of team that it names and
 * that the program links: MPI ranks, OpenMP threads, pthreads behind the generic interface...
 * Tests and kinds register themselves, so a program is just a list of files in Local.am.
 *
 * Each run has an empty folder. It has also failed if it leaves a descriptor or a communicator
 * behind, or if anything was printed on stderr although it expected no refusal. */
#ifndef TESTS_FRAME_H
#define TESTS_FRAME_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../support/harness.h"
#include "sion.h"

enum { MAX_TASKS = 8 };

enum {
    ON_MPI = 1 << 0,
    ON_MAPPED_MPI = 1 << 1,
    ON_HYBRID = 1 << 2,
    ON_OPENMP = 1 << 3,
    ON_GENERIC = 1 << 4, /* without the packing callbacks */
    ON_PACKING_GENERIC = 1 << 5,
    ON_MAPPED_GENERIC = 1 << 6,

    ON_ALL = (1 << 7) - 1,
    ON_MAPPED = ON_MAPPED_MPI | ON_MAPPED_GENERIC,
    ON_UNMAPPED = ON_ALL & ~ON_MAPPED,
    ON_PACKING = ON_UNMAPPED & ~ON_GENERIC,
    ON_SEVERAL_FILES = ON_ALL & ~ON_OPENMP,
    ON_WORLD = ON_MPI | ON_MAPPED_MPI | ON_HYBRID, /* the others stay within one process */
};

struct task {
    const struct kind *kind;
    int rank, size;
    void *group; /* belongs to the kind */
    void (*body)(const struct task *task);
    const void *argument;
};

/* The arguments of an open, which are also its outputs. */
struct opening {
    const char *name, *mode;
    int nfiles;
    sion_int64 chunksize;
    sion_int32 fsblksize;
    const int *colours, *keys; /* of all tasks; if given, they are split as by MPI_Comm_split */
    FILE **fp;
    char **file;
    int number;
};

/* The further arguments of a mapped open. */
struct claims {
    int count;
    int *ranks;
    sion_int64 *sizes;
    int *files, *slots;
};

struct kind {
    const char *name;
    int id;      /* one ON_ bit */
    int threads; /* tasks that count as one process */
    /* Calls `perform` on a copy of `team` for each rank. */
    void (*run)(struct task team);
    int (*sum)(const struct task *task, int value);
    int (*open)(const struct task *task, struct opening *opening);
    int (*open_mapped)(const struct task *task, struct opening *opening, struct claims *claims);
    int (*reinit)(int sid, sion_int64 chunksize);
    int (*close)(int sid);
};

struct team_test {
    const char *name;
    int kinds, ntasks;
    void (*of_task)(const struct task *task);
    void (*of_kind)(const struct kind *kind);
};

void register_kind(const struct kind *kind);
void register_test(struct team_test test);
const struct kind *kind_at(int index); /* NULL after the last */

#define AT_START(name) __attribute__((constructor)) static void register_##name(void)

/* A test whose body is run by each of `ntasks` tasks. */
#define TEAM_TEST(name, kinds, ntasks)                                                             \
    static void name(const struct task *task);                                                     \
    AT_START(name)                                                                                 \
    {                                                                                              \
        register_test((struct team_test){#name, kinds, ntasks, name, NULL});                       \
    }                                                                                              \
    static void name(const struct task *task)

/* A test whose body is run once by each process, and starts its own teams. */
#define KIND_TEST(name, kinds)                                                                     \
    static void name(const struct kind *kind);                                                     \
    AT_START(name)                                                                                 \
    {                                                                                              \
        register_test((struct team_test){#name, kinds, 0, NULL, name});                            \
    }                                                                                              \
    static void name(const struct kind *kind)

void run_team(const struct kind *kind, int ntasks, void (*body)(const struct task *),
              const void *argument);
void perform(const struct task *task);

static inline int team_sum(const struct task *task, int value)
{
    return task->kind->sum(task, value);
}

static inline void team_barrier(const struct task *task)
{
    team_sum(task, 0);
}

/* The call gave `result`, and stderr and this thread's last error name both file and cause. */
#define CHECK_REFUSED_WITH(call, result, file, cause)                                              \
    (CHECK_EQ(call, result), check_message(file, cause, __FILE__, __LINE__))

void allow_messages(void);
bool was_printed(const char *text);

void check_message(const char *name, const char *cause, const char *file, int line);

/* The processes of the program: world_alone.c or world_mpi.c. */
struct world {
    int rank, size;
};

extern struct world world;
void world_begin(void);
void world_end(void);
int world_sum(int value);
int world_communicators(void); /* made by the library and not yet freed */

#endif
