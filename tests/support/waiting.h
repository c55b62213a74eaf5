/* Waiting for another thread or process, without a hang if it never gets there. */
#ifndef TESTS_WAITING_H
#define TESTS_WAITING_H

#include <stdatomic.h>
#include <time.h>

#include "check.h"

enum { MAX_NAPS = 30000 };

static inline void nap(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

/* A check that the condition comes to hold. It fails after 30 s or more. */
#define AWAIT(condition)                                                                           \
    for (int naps = 0; !(condition) && CHECK(naps < MAX_NAPS); naps++)                             \
    nap()

#endif
