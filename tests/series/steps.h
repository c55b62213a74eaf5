/* A job that restarts from a series and then saves the steps that it is told to.
 *
 * usage: steps FOLDER WORDS [STEP...] [die | wait]
 *
 * It prints how the restart went: "step N", "empty" or "refused". With "die" it ends without the
 * close. With "wait" it prints "waiting", and closes at the end of its input. Only public calls are
 * used, so that it can be linked against a release. */
#ifndef TESTS_SERIES_STEPS_H
#define TESTS_SERIES_STEPS_H

/* `steps` ends with NULL. The result is the exit status. */
int run_steps(int series, int rank, int ranks, char **steps);

#endif
