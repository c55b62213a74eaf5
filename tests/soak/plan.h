/* What a job is to do, and what is to happen to it. */
#ifndef TESTS_PLAN_H
#define TESTS_PLAN_H

#include "../support/corpus.h"
#include "ranks.h"

enum { NODES = 5, MAX_SAVES = 5, KEEP_ALL = 1000, LONGEST_MILESTONE = 20 };

enum scheme { NO_SCHEME, BUDDY, PARITY };

/* The word `restart`. From 0 up it is a step. */
enum { RESTART_UNSAID = -1, RESTART_YES = -2, RESTART_NO = -3 };

enum mishap {
    NO_MISHAP,
    EXITS_UNCLOSED,
    IS_KILLED,
    DISK_FILLS,
    IS_STOPPED,  /* by SIGSTOP, after its open */
    STANDS_STILL /* after its first commit, while the library's threads go on */
};

/* The phases of a job. Each further begin and end is one, and the close is the last. */
enum { IN_OPEN_OF_SERIES, IN_RESTART, IN_FIRST_BEGIN, IN_FIRST_END };

/* After the last save, that of the close. */
static inline int phase_of_begin(int save)
{
    return IN_FIRST_BEGIN + 2 * save;
}

/* What holds for all jobs of a history. */
struct setting {
    bool clocks_jump;
    bool has_folder_on_nodes; /* the series' folder is on each node's own disk */
};

struct plan {
    struct setting setting;
    int number; /* in the history, from 1 */
    int ranks, nnodes, nodes[MAX_RANKS];

    /* The words. A number of 0 leaves one out. */
    int keep, milestone, drain, files, lease_ms, restart;
    bool is_local, has_background;
    enum scheme scheme;

    int batch, requeues;             /* Slurm's number for the job, and its restart count */
    bool rejects;                    /* the first checkpoint that it can read */
    bool asks_if_due;                /* before each save */
    int nsaves, strides[MAX_SAVES];  /* each step's distance from the one before; may be negative */
    int clock_errors[MAX_SAVES + 1]; /* in seconds: at the start, and after each save */

    enum mishap mishap;
    int victim, phase, nth; /* it comes at this rank's nth system call from that phase on */
    bool counts_copies;     /* the calls of the library's threads count, and not the program's */
    int full_for;           /* the calls for which the disk stays full */
};

/* Mostly like the job before, which for the first has only the setting. The word `restart` is left
 * out. */
struct plan next_plan(const struct plan *before);

void plan_mishap(struct plan *plan, enum mishap mishap);

static inline int node_of_rank(const struct plan *plan, int rank)
{
    return plan->nodes[rank % plan->nnodes];
}

bool runs_on(const struct plan *plan, int node);
int files_of(const struct plan *plan);
int keep_of(const struct plan *plan);

/* All but `local`. */
struct path words_of(const struct plan *plan);
void tell_plan(const struct plan *plan);

#endif
