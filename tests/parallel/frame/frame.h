/* The frame of the parallel tests.
 *
 * A test is written once, for one task of a crew, and runs on every kind of crew that it names and
 * that the program links: MPI ranks, OpenMP threads, pthreads behind the generic interface...
 * Tests and kinds enlist themselves, so a program is just a list of files in Local.am.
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
    /* Calls `perform` on a copy of `crew` for each rank. */
    void (*run)(struct task crew);
    int (*sum)(const struct task *task, int value);
    int (*open)(const struct task *task, struct opening *opening);
    int (*open_mapped)(const struct task *task, struct opening *opening, struct claims *claims);
    int (*reinit)(int sid, sion_int64 chunksize);
    int (*close)(int sid);
};

struct promise {
    const char *name;
    int kinds, ntasks;
    void (*of_task)(const struct task *task);
    void (*of_kind)(const struct kind *kind);
};

void enlist_kind(const struct kind *kind);
void enlist_promise(struct promise promise);
const struct kind *kind_at(int index); /* NULL after the last */

#define AT_START(name) __attribute__((constructor)) static void enlist_##name(void)

/* A test whose body is run by each of `ntasks` tasks. */
#define CREW_TEST(name, kinds, ntasks)                                                             \
    static void name(const struct task *task);                                                     \
    AT_START(name)                                                                                 \
    {                                                                                              \
        enlist_promise((struct promise){#name, kinds, ntasks, name, NULL});                        \
    }                                                                                              \
    static void name(const struct task *task)

/* A test whose body is run once by each process, and starts its own crews. */
#define KIND_TEST(name, kinds)                                                                     \
    static void name(const struct kind *kind);                                                     \
    AT_START(name)                                                                                 \
    {                                                                                              \
        enlist_promise((struct promise){#name, kinds, 0, NULL, name});                             \
    }                                                                                              \
    static void name(const struct kind *kind)

void run_crew(const struct kind *kind, int ntasks, void (*body)(const struct task *),
              const void *argument);
void perform(const struct task *task);

static inline int crew_sum(const struct task *task, int value)
{
    return task->kind->sum(task, value);
}

static inline void crew_wait(const struct task *task)
{
    crew_sum(task, 0);
}

/* Checks may be made by any thread. A failed one is reported on stdout and the task goes on, as
 * the others may be waiting for it. */
#define EXPECT(condition) expect_equal(!!(condition), 1, #condition, __FILE__, __LINE__)
#define EXPECT_EQ(got, want)                                                                       \
    expect_equal((long long)(got), (long long)(want), #got, __FILE__, __LINE__)

/* The call gave `result`, and stderr and this thread's last error name both file and cause. */
#define EXPECT_REFUSED(call, result, file, cause)                                                  \
    (EXPECT_EQ(call, result), expect_message(file, cause, __FILE__, __LINE__))

/* Names the case that this task has reached, for its reports. */
void at_case(const char *format, ...) __attribute__((format(printf, 1, 2)));
void allow_messages(void);
bool was_printed(const char *text);

bool expect_equal(long long got, long long want, const char *text, const char *file, int line);
void expect_message(const char *name, const char *cause, const char *file, int line);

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
