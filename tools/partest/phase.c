/* Every step ends in two barriers, for the tasks of a file and for all. They are timed, and they
 * carry the news of a failure, so that all tasks leave at the same point. */
#include "phase.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "backend.h"
#include "share.h"

struct phase {
    struct task *task;
    struct result *result;
    struct share share;
    double last_lap;
};

static double lap(struct phase *phase)
{
    double start = phase->last_lap;
    phase->last_lap = now();
    return phase->last_lap - start;
}

static bool end_step(struct phase *phase, enum step step, bool ok)
{
    const struct task *task = phase->task;
    phase->result->work[step] += lap(phase);
    ok = task_agree(task, task->seating->file, ok);
    phase->result->file_wait[step] += lap(phase);
    ok = task_agree(task, task->seating->all, ok);
    phase->result->global_wait[step] += lap(phase);
    return ok;
}

static bool create_own_file(struct phase *phase)
{
    const struct task *task = phase->task;
    int fd = open(task->path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    bool ok = end_step(phase, CREATE, fd >= 0 || task_fail_to(task, "create"));
    if (fd >= 0 && close(fd))
        ok = task_fail_to(task, "close");
    return end_step(phase, CREATE_CLOSE, ok);
}

static bool move_in_turns(struct phase *phase, int64_t at_a_time)
{
    struct task *task = phase->task;
    const struct job *job = task->job;
    int places = task->seating->file_ranks * job->threads;
    int place = task->seating->file_rank * job->threads + task->number % job->threads;

    bool ok = true;
    for (int64_t turn = 0; ok && turn * at_a_time < places; turn++) {
        if (place / at_a_time == turn)
            ok = share_move(&phase->share, task, phase->result);
        phase->result->work[TRANSFER] += lap(phase);
        ok = task_agree(task, task->seating->file, ok);
        phase->result->file_wait[TRANSFER] += lap(phase);
    }
    return ok;
}

static bool move_in_transaction(struct phase *phase)
{
    struct task *task = phase->task;
    bool ok = task->seating->backend->transact(task, true);
    phase->result->file_wait[TRANSFER] += lap(phase);
    ok = ok && share_move(&phase->share, task, phase->result);
    return task->seating->backend->transact(task, false) && ok;
}

static bool move_data(struct phase *phase)
{
    struct task *task = phase->task;
    /* Collective calls need all tasks at once. */
    int64_t at_a_time = task->collective ? ALL_AT_ONCE : task->options->at_a_time;
    if (at_a_time > 0)
        return move_in_turns(phase, at_a_time);
    if (at_a_time == BY_TRANSACTIONS && task->seating->backend->transact)
        return move_in_transaction(phase);
    return share_move(&phase->share, task, phase->result);
}

static bool run_steps(struct phase *phase)
{
    struct task *task = phase->task;
    const struct backend *backend = task->seating->backend;
    if (task->writing && backend->storage == FILE_PER_TASK && !create_own_file(phase))
        return false;

    bool opened = backend->open(task);
    bool ok = end_step(phase, OPEN, opened) && end_step(phase, TRANSFER, move_data(phase));
    if (opened)
        ok &= backend->close(task);
    return end_step(phase, CLOSE, ok);
}

bool phase_run(struct task *task, struct result *result)
{
    struct phase phase = {.task = task, .result = result};
    *result = (struct result){0};
    bool ok = share_prepare(&phase.share, task);
    task->state = calloc(1, task->seating->backend->state_size);
    if (!task->state)
        ok = task_fail_to(task, "allocate memory");

    ok = task_agree(task, task->seating->all, ok);
    double start = phase.last_lap = now();
    ok = ok && run_steps(&phase);

    double own_work = result->seconds[VERIFYING] + result->seconds[COMPUTING];
    result->seconds[TOTAL] = phase.last_lap - start;
    result->seconds[STANDSTILL] = result->seconds[TOTAL] - own_work;
    result->work[TRANSFER] -= own_work;
    free(task->state);
    free(phase.share.window);
    return ok;
}
