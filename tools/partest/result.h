/* What a phase measures. All are doubles, so that tasks combine them in one call. */
#ifndef PARTEST_RESULT_H
#define PARTEST_RESULT_H

enum step { CREATE, CREATE_CLOSE, OPEN, TRANSFER, CLOSE, STEPS };

enum timer {
    TOTAL,      /* from before the first step until all tasks have closed */
    STANDSTILL, /* TOTAL without VERIFYING and COMPUTING */
    VERIFYING,
    COMPUTING,
    PRINTING,
    TIMERS
};

struct result {
    double bytes, calls; /* summed over tasks */
    /* Seconds; over tasks, the maximum. */
    double seconds[TIMERS];
    double work[STEPS];
    double file_wait[STEPS];   /* after the step, for the tasks of the same file */
    double global_wait[STEPS]; /* after that, for all tasks */
};

#endif
