/* Counting forks. */
#include "os/fork.h"

#include <stddef.h>

int process_forks;
atomic_int forks_seen;

static void before_fork(void)
{
    forks_seen++;
}

static void in_child(void)
{
    process_forks++;
}

AT_FORK(before_fork, NULL, in_child)
