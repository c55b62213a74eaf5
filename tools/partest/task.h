/* One task's part in one phase. A task that fails says why, and still makes its collective
 * calls. The others hear of the failure at the next task_agree. */
#ifndef PARTEST_TASK_H
#define PARTEST_TASK_H

#include <limits.h>

#include "job.h"

struct task {
    const struct job *job;
    const struct options *options;
    const struct seating *seating;
    bool writing;
    bool collective; /* all tasks make the same number of calls, together */
    int number;
    int owner;     /* the task whose data this one moves */
    int64_t share; /* the owner's */
    int file;      /* where that data is, as planned; a backend's open may know better */
    int files;     /* likewise */
    char path[PATH_MAX];
    char *mode;  /* the words in force on task 0's container, from malloc; otherwise NULL */
    void *state; /* the backend's */
};

void task_init(struct task *task, const struct job *job, int thread, enum direction direction);

/* A barrier for the tasks of comm. True if ok is true on all of them. */
bool task_agree(const struct task *task, MPI_Comm comm, bool ok);

/* Prints a line that names the task, its file and the cause. Returns false. */
bool task_fail(const struct task *task, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* The same for an action that has set errno. */
bool task_fail_to(const struct task *task, const char *action);

/* Collective. Removes a set of that many files, in so far as they exist. */
bool task_remove_files(const struct job *job, int thread, int files);

/* Seconds on a steady clock. Unlike MPI_Wtime, any thread may ask. */
double now(void);

#endif
