/* A thread's sleep that another thread can cut short. Unlike a timed wait for a condition, it lasts
 * as long as it was asked to, whatever any clock does meanwhile. */
#ifndef OS_WAKEUP_H
#define OS_WAKEUP_H

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "os/part.h"

static inline int wakeup_open(int *wakeup)
{
    *wakeup = avoid_standard_descriptors(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
    return *wakeup < 0 ? fail_errno(NULL, "make a descriptor for waking a thread") : 0;
}

/* If one of these three fails, a sleep is longer or shorter than it had to be, and that is all. */

static inline void wakeup_await(int wakeup, int64_t nanoseconds)
{
    struct timespec time = {nanoseconds / SECOND, nanoseconds % SECOND};
    if (ppoll(&(struct pollfd){.fd = wakeup, .events = POLLIN}, 1, &time, NULL) > 0)
        (void)eventfd_read(wakeup, &(eventfd_t){0});
}

static inline void wakeup_send(int wakeup)
{
    (void)eventfd_write(wakeup, 1);
}

static inline void wakeup_close(int wakeup)
{
    (void)close(wakeup);
}

#endif
