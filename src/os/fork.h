/* A forked child has a copy of the library's state, but only the thread that called fork. So each
 * file that keeps a lock or a thread says here what must happen around a fork. */
#ifndef OS_FORK_H
#define OS_FORK_H

#include <pthread.h>

/* Any of the three may be NULL. This runs when the library is loaded, and could fail only if the
 * process had no memory to start with. */
#define AT_FORK(before, in_parent, in_child)                                                       \
    __attribute__((constructor)) static void watch_forks(void)                                     \
    {                                                                                              \
        (void)pthread_atfork(before, in_parent, in_child);                                         \
    }

#endif
