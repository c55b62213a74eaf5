/* Counts a thread's calls down to its death. */
#include "death.h"

#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <time.h>

#include "../support/fault.h"
#include "os/worker.h"

static _Thread_local const char *fatal_call;
static _Thread_local int calls_left;

static _Atomic int calls_of_workers_left;

static void die(void)
{
    /* Ranks outlive a dead one until they wait for it. Give threads the same chance. */
    nanosleep(&(struct timespec){.tv_nsec = 300000}, NULL);
    raise(SIGKILL);
}

static void count_down(const char *call, int synced)
{
    (void)synced;
    if (calls_left && (!fatal_call || !strcmp(call, fatal_call)) && --calls_left == 0)
        die();
}

static void count_down_in_workers(const char *call, int synced)
{
    (void)call, (void)synced;
    if (is_in_worker() && --calls_of_workers_left == 0)
        die();
}

void die_in_workers_at(int nth)
{
    calls_of_workers_left = nth;
    fault_observe(count_down_in_workers);
}

void die_at(const char *call, int nth)
{
    fatal_call = call;
    calls_left = nth;
    fault_observe(count_down);
}
