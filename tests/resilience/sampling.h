/* Long sweeps take a sample of their points, unless SION_TEST_FULL is set. The sample depends on
 * the seed alone, so all tasks take the same one, and so does the next run. */
#ifndef TESTS_SAMPLING_H
#define TESTS_SAMPLING_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* A number below `limit`. */
static inline int seeded_number(unsigned seed, int point, int limit)
{
    uint64_t bits = seed * UINT64_C(0x100000000) + (unsigned)point;
    for (int i = 0; i < 3; i++)
        bits = (bits ^ bits >> 31) * 0x9E3779B97F4A7C15;
    return (int)((bits >> 33) % (unsigned)limit);
}

/* For a loop over a table of cases, of which the sample has every so many. */
static inline int sample_stride(int stride)
{
    return getenv("SION_TEST_FULL") ? 1 : stride;
}

static inline bool is_in_sample(unsigned seed, int point, int one_in)
{
    return sample_stride(one_in) <= 1 || seeded_number(seed, point, one_in) == 0;
}

/* The first point of the sample after `point`. */
static inline int next_in_sample(unsigned seed, int point, int one_in)
{
    do
        point++;
    while (!is_in_sample(seed, point, one_in));
    return point;
}

#endif
