/* Kills a team of threads, in a child process, at each system call of each task in turn:
 *
 *     for (struct death death = {0}; next_death(&death, ntasks);) {
 *         run_until_death(&death, kind, ntasks, body, argument);
 *         ...look at what is left...
 *     }
 *
 * The last run for each victim is the one that ends before the chosen call. A long sweep
 * starts from {.one_in = N, .seed = S}, and then takes a sample of the calls: see sampling.h. */
#ifndef TESTS_KILLING_H
#define TESTS_KILLING_H

#include "../parallel/frame/frame.h"

struct death {
    int victim, nth;
    bool happened;
    int one_in;
    unsigned seed;
    bool in_workers; /* the calls of the library's workers count, and not the victim's */
};

bool next_death(struct death *death, int ntasks);

/* Checks that fail in the child are not counted, so `body` must abort instead. */
void run_until_death(struct death *death, const struct kind *kind, int ntasks,
                     void (*body)(const struct task *), const void *argument);

#endif
