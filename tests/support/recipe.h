/* The rows of tests/corpus/recipes.tsv, and the steps they list. The README there explains both.
 * Nothing here uses CUnit, so MPI programs and threads can call it too. */
#ifndef TESTS_RECIPE_H
#define TESTS_RECIPE_H

#include <stdbool.h>
#include <stdio.h>

#include "sion.h"

enum { RECIPE_MAX_TASKS = 8, RECIPE_MAX_WRITE = 4096 };

struct recipe {
    char container[64], writer[16], mode[64], afterwards[32];
    int processes, threads, nfiles, ntasks;
    sion_int32 fsblksize;
    sion_int64 requests[RECIPE_MAX_TASKS];
    char steps[RECIPE_MAX_TASKS][64];
    int labels[RECIPE_MAX_TASKS]; /* 0, 1, 2, ... unless the row has others */
    bool has_reinit;
    sion_int64 reinit[RECIPE_MAX_TASKS];
    int colours[RECIPE_MAX_TASKS], keys[RECIPE_MAX_TASKS]; /* if nfiles is 0 */
    int files[RECIPE_MAX_TASKS], slots[RECIPE_MAX_TASKS], holders[RECIPE_MAX_TASKS]; /* if mapped */
};

/* Loads row `index`, counted from 0, or the row of a container. False if there is none. */
bool recipe_at(int index, struct recipe *recipe);
bool recipe_named(const char *container, struct recipe *recipe);

typedef size_t write_function(const void *data, size_t size, size_t nitems, int sid);

/* Writes the payload of `task` to the current stream; true if every call succeeded. Only `f` steps
 * need `fp`, and only `c` steps need `collective_write`. */
bool run_steps(const char *steps, int task, int sid, FILE *fp, write_function *collective_write);

#endif
