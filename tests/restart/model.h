/* A random array and a random list for each seed, and what reading them must give. */
#ifndef TESTS_MODEL_H
#define TESTS_MODEL_H

#include "../parallel/frame/sample.h"
#include "sion_array.h"

/* Both cover the seeds from 0 to `seeds` - 1. The reader must expect messages about holes. */
void write_models(int sid, int seeds, int task);
void check_models(int sid, int seeds, int ntasks);

#endif
