/* The library's own threads. They never call MPI or the program. */
#ifndef OS_THREAD_H
#define OS_THREAD_H

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <time.h>

#include "base/error.h"

/* The thread takes none of the program's signals. */
static inline int thread_start(pthread_t *thread, void *run(void *), void *argument)
{
    sigset_t all, before;
    sigfillset(&all);
    int code = pthread_sigmask(SIG_SETMASK, &all, &before);
    if (!code) {
        code = pthread_create(thread, NULL, run, argument);
        (void)pthread_sigmask(SIG_SETMASK, &before, NULL); /* it has just worked */
    }
    /* A wish: that waking it does not take the core from the thread that woke it. */
    if (!code)
        (void)pthread_setschedparam(*thread, SCHED_BATCH, &(struct sched_param){0});
    return code ? fail(EAGAIN, "cannot start a thread: %s", strerror(code)) : 0;
}

/* Both clocks that the library reads always exist. */
static inline int64_t read_clock(clockid_t clock)
{
    struct timespec time = {0};
    (void)clock_gettime(clock, &time);
    return nanoseconds_of(time);
}

static inline void nap(int64_t nanoseconds)
{
    struct timespec left = {nanoseconds / SECOND, nanoseconds % SECOND};
    while (nanosleep(&left, &left) && errno == EINTR)
        continue;
}

/* For a loop that polls: sleeps a little longer each time, up to `most`. All in nanoseconds. */
static inline void back_off(int64_t *pause, int64_t most)
{
    *pause = min64(most, max64(200000, *pause + *pause / 2));
    nap(*pause);
}

/* For a loop that polls for what may come at once, or after a long time. It starts zeroed. */
struct polling {
    int64_t since, pause;
};

static inline void poll_later(struct polling *polling)
{
    int64_t now = read_clock(CLOCK_MONOTONIC);
    polling->since = polling->since ? polling->since : now;
    if (now - polling->since < SECOND / 2000)
        sched_yield();
    else
        back_off(&polling->pause, SECOND / 500);
}

#endif
