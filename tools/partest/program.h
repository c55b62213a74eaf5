/* All that differs between partest, where a task is a rank, and ompi_partest, where it is a
 * thread. */
#ifndef PARTEST_PROGRAM_H
#define PARTEST_PROGRAM_H

#include <mpi.h>
#include <sion.h>

#include "options.h"

struct backend;
struct job;

enum direction { WRITING, READING, DIRECTIONS };
enum reduction { SUM, MAXIMUM };

struct program {
    const char *name;
    bool hybrid;
    /* NULL for a test type that the program lacks. */
    const struct backend *backends[TEST_TYPES][DIRECTIONS];

    int (*count_threads)(void);
    /* Runs work on every thread; true if it succeeds on all. */
    bool (*run_threads)(bool (*work)(const struct job *job, int thread), const struct job *job);
    /* Gives every task of the ranks of comm the reduced values. Only thread 0 uses comm. */
    void (*combine)(double *values, int count, enum reduction reduction, MPI_Comm comm);

    int (*paropen)(const char *fname, const char *mode, int *files, MPI_Comm all,
                   const MPI_Comm *local, sion_int64 *chunk_size, sion_int32 *block_size,
                   int *number, FILE **fileptr, char **path);
    int (*parclose)(int sid);
    /* NULL if handles from paropen have no transactions. */
    int (*start_transaction)(int sid);
    int (*end_transaction)(int sid);
};

int program_main(const struct program *program, int argc, char **argv);

/* The part of combine that happens between ranks. */
void combine_ranks(double *values, int count, enum reduction reduction, MPI_Comm comm);

#endif
