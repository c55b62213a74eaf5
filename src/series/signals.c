/* Counting the signals that announce the end of the job. */
#include "series/schedule.h"

#include <signal.h>
#include <stdatomic.h>

#include "container/handles.h"

enum { SIGNALS = 64 };

static struct {
    atomic_uint arrivals;
    int watchers;
    struct sigaction before;
} watched[SIGNALS];

static void count_arrival(int number)
{
    watched[number].arrivals++;
}

int signal_watch(int number)
{
    struct sigaction action = {.sa_handler = count_arrival, .sa_flags = SA_RESTART};
    int err = 0;
    process_lock();
    if (!watched[number].watchers && sigaction(number, &action, &watched[number].before))
        err = fail_errno(NULL, "install the signal's handler");
    watched[number].watchers += !err;
    process_unlock();
    return err;
}

int signal_unwatch(int number)
{
    int err = 0;
    process_lock();
    if (!--watched[number].watchers && sigaction(number, &watched[number].before, NULL))
        err = fail_errno(NULL, "restore the signal's handler");
    process_unlock();
    return err;
}

unsigned signal_arrivals(uint64_t signals)
{
    unsigned arrivals = 0;
    for (; signals; signals &= signals - 1)
        arrivals += watched[__builtin_ctzll(signals)].arrivals;
    return arrivals;
}
