/* The words of a series' mode. The series is new, so unlike an open it refuses what it does not
 * know. */
#ifndef SERIES_OPTIONS_H
#define SERIES_OPTIONS_H

#include "base/buffer.h"
#include "os/striping.h"

#define SECOND ((int64_t)1000000000) /* times are in nanoseconds */
#define NEVER INT64_MAX

struct options {
    int64_t keep, milestone; /* 0: no milestones */
    int64_t every;           /* or NEVER */
    int64_t walltime;        /* from the start of the process; or NEVER */
    int64_t job_end;         /* since 1970; or NEVER */
    uint64_t signals;        /* a bit for each number */
    enum { FROM_NEWEST, FROM_STEP, AFRESH } restart;
    int64_t restart_step;
    char local[PATH_MAX]; /* a folder, or empty */
    int64_t drain;        /* 0: not given */

    /* For the opens. The last finds files wherever they are, and rebuilds lost ones. */
    char *write_mode, *read_mode, *recover_mode;
    struct striping striping;
};

/* They must be freed, even after an error. */
int options_parse(struct options *options, const char *text);

/* By these words or by SION_OPTIONS. It has an answer even for words that are refused. */
bool options_are_quiet(const char *text);

void options_free(struct options *options);

/* A number from 0 up, for what all members must agree on. */
int64_t options_signature(const struct options *options);

/* duration.c */
struct word;
int word_as_duration(const struct word *word, int64_t *duration);

#endif
