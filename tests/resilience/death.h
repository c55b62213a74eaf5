/* Ends the process at a chosen system call of one thread. Needs the fault injector. */
#ifndef TESTS_DEATH_H
#define TESTS_DEATH_H

/* SIGKILL comes in place of this thread's call number `nth` from now, counted from 1. With a
 * `call`, only calls of that name count. */
void die_at(const char *call, int nth);

/* The same for the calls of all the library's workers together. */
void die_in_workers_at(int nth);

#endif
