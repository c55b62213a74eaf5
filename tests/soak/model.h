/* What doc/series.md lets a user know about a series, from the jobs' logs and surveys of the disks.
 * Where it leaves a thing open, as after a kill in the middle of a commit, the answer is PERHAPS,
 * and the library may do either. The model never reads the record. */
#ifndef TESTS_MODEL_H
#define TESTS_MODEL_H

#include "job.h"
#include "survey.h"

enum { MAX_STEPS = 2048 };

enum answer { NO, PERHAPS, YES };

static inline enum answer both(enum answer one, enum answer other)
{
    return one < other ? one : other;
}

static inline enum answer either(enum answer one, enum answer other)
{
    return one > other ? one : other;
}

struct checkpoint {
    int state, step; /* NO_STATE if no job has begun it */
    int files;
    enum scheme scheme;
    enum level level;           /* on which it was written */
    int clock_error;            /* the largest of its job, without the sign */
    uint64_t parity[MAX_RANKS]; /* the hashes of the parity files as its commit has left them */
    enum answer counts[LEVELS]; /* whether it is committed, and on the run's line */
};

/* What only the record knows. */
struct memory {
    enum answer is_spared[MAX_STEPS];
    bool is_moving; /* a job may have been cut short while it set steps aside */
};

struct model {
    struct checkpoint checkpoints[MAX_STATES]; /* by state */
    struct memory memory;
    uint64_t damaged_record; /* the hash of the record as the user has damaged it */
    bool has_lost_steps;     /* the user has taken checkpoints out of the folder */
    bool may_lose_disk;      /* another disk has the latest record too */
    int acted_batch;         /* the last Slurm job that has surely acted on its word `restart` */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared */
#define for_each_checkpoint(each, model)                                                           \
    for (__typeof__(&*(model)->checkpoints) each = (model)->checkpoints;                           \
         each < (model)->checkpoints + MAX_STATES; each++)                                         \
        if (each->state)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Whether the file is in a folder that this job uses. Without a job, all are. */
bool is_in_reach(const struct file *file, const struct plan *plan);

/* Whether this job could read all of it on that level, as far as the files go. */
enum answer can_be_had(const struct checkpoint *checkpoint, enum level level,
                       const struct survey *survey, const struct plan *plan);

/* Whether this job sees a file of it there that is not pending. */
bool is_in_sight(const struct checkpoint *checkpoint, enum level level, const struct survey *survey,
                 const struct plan *plan);

/* Whether it has all its originals there, under their own names and on any nodes. */
bool has_all_names(const struct checkpoint *checkpoint, enum level level,
                   const struct survey *survey);

/* The word `restart` as it counts for this job. */
int restart_in_force(const struct plan *plan);

/* Before and after a job. */
void learn_from_folder(struct model *model, const struct survey *survey);
void learn_from_job(struct model *model, const struct job *job, const struct survey *before,
                    const struct survey *after);

/* The record is gone, or is an older one that knew `memory`. */
void learn_of_lost_record(struct model *model);
void learn_of_older_record(struct model *model, const struct memory *memory);

/* The local checkpoints count at most so much from now on. */
void doubt_local_level(struct model *model, enum answer at_most);

#endif
