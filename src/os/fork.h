/* A forked child has a copy of the library's state, but only the thread that called fork. So each
 * file that keeps a lock or a thread says here what must happen around a fork. */
#ifndef OS_FORK_H
#define OS_FORK_H

#include <pthread.h>
#include <stdatomic.h>

/* How many forks lie between the start of the program and this process. What was made at another
 * count is the parent's. */
extern int process_forks __attribute__((visibility("hidden")));

/* This one grows in the parent too. A descriptor that was opened at another count is shared. */
extern atomic_int forks_seen __attribute__((visibility("hidden")));

/* Any of the three may be NULL. This runs when the library is loaded, and could fail only if the
 * process had no memory to start with. */
#define AT_FORK(before, in_parent, in_child)                                                       \
    __attribute__((constructor)) static void watch_forks(void)                                     \
    {                                                                                              \
        (void)pthread_atfork(before, in_parent, in_child);                                         \
    }

#endif
