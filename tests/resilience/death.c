/* Counts a thread's calls down to its death. */
#include "death.h"

#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <time.h>

#include "../support/fault.h"

static _Thread_local const char *fatal_call;
static _Thread_local int calls_left;

static void count_down(const char *call, int synced)
{
    (void)synced;
    if (calls_left == 0 || (fatal_call && strcmp(call, fatal_call) != 0) || --calls_left > 0)
        return;
    /* Ranks outlive a dead one until they wait for it. Give threads the same chance. */
    nanosleep(&(struct timespec){.tv_nsec = 300000}, NULL);
    raise(SIGKILL);
}

void die_at(const char *call, int nth)
{
    fatal_call = call;
    calls_left = nth;
    fault_observe(count_down);
}
