/* A job: processes that restart from the series, save a few steps and close it. */
#ifndef TESTS_JOB_H
#define TESTS_JOB_H

#include <stdatomic.h>
#include <sys/types.h>

#include "plan.h"

/* How far a call has come. A job that is killed leaves one under way. */
enum progress { NOT_CALLED, UNDER_WAY, HAS_FAILED, HAS_SUCCEEDED };

/* Every save has a state of its own, by which its files and a restore of it are known. */
enum { NO_STATE = 0, STATES_PER_JOB = 10, MAX_STATES = 40 * STATES_PER_JOB };

struct restore {
    int step, state;
};

/* What a rank's calls have given. */
struct log {
    enum progress open, restart, close;
    struct restore rejected, restored; /* a restart that succeeds with NO_STATE starts afresh */
    int nsaves;
    struct save {
        int step, state;
        enum progress begin, end;
        bool has_failed_late; /* in the background */
    } saves[MAX_SAVES];
    int cause; /* of the first call that failed */
};

/* This lies in memory that the ranks share with the soak. */
struct job {
    struct plan plan;
    struct meeting *meeting;
    pid_t ranks[MAX_RANKS];
    struct log logs[MAX_RANKS];
    atomic_bool met_mishap, may_go_on;
    atomic_int room_after; /* the phase in which a full disk has got room again, or INT_MAX */
    bool has_ended;
};

/* Both return once the job has ended, or its mishap has halted it. */
struct job *launch_job(const struct plan *plan);
void resume_job(struct job *job);

/* Kills it, if it has not ended. */
void free_job(struct job *job);

static inline bool has_met_full_disk(const struct job *job)
{
    return job->plan.mishap == DISK_FILLS && job->met_mishap;
}

/* The log of the rank that has come furthest. */
const struct log *log_of(const struct job *job);

#endif
