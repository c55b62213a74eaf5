/* Waiting for the library's own threads, without a hang if they never get there. */
#ifndef TESTS_WAITING_H
#define TESTS_WAITING_H

#include <stdatomic.h>
#include <time.h>

#include "../parallel/frame/frame.h"

enum { MAX_NAPS = 30000 };

static inline void nap(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

#define AWAIT(condition)                                                                           \
    for (int naps = 0; !(condition) && CHECK(naps < MAX_NAPS); naps++)                             \
    nap()

#endif
