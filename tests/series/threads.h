/* A series for a team of threads, which can be forked and killed far more often than MPI ranks. */
#ifndef TESTS_THREADS_H
#define TESTS_THREADS_H

struct task;

struct thread {
    int rank, size;
    const struct task *task;
    void (*barrier)(const struct task *task);
};

int open_in_threads(struct thread thread, const char *folder, const char *mode);

#endif
