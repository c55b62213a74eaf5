/* Small records are moved in batches, side by side in a window that fits the first-level cache.
 * Verifying and reading the clock then happen once per batch, and add next to nothing to a call. */
#include "share.h"

#include <stdlib.h>
#include <string.h>

#include "backend.h"

enum { WINDOW_SIZE = 16 * 1024, PAGE_ALIGNMENT = 4096 };

static int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static bool computes(const struct task *task)
{
    return task->writing && task->options->compute_seconds > 0;
}

static int64_t first_call_size(const struct task *task)
{
    int64_t size = smaller(task->options->buffer_size, task->share);
    return task->options->first_call_size ? smaller(task->options->first_call_size, size) : size;
}

static int64_t count_calls(const struct task *task)
{
    int64_t rest = task->share - first_call_size(task);
    int64_t record_size = task->options->buffer_size;
    return (task->share > 0) + (rest + record_size - 1) / record_size;
}

bool share_prepare(struct share *share, const struct task *task)
{
    double calls = (double)count_calls(task);
    if (task->collective)
        task->job->program->combine(&calls, 1, MAXIMUM, task->seating->all);

    size_t record_size = (size_t)smaller(task->options->buffer_size, task->share ? task->share : 1);
    *share = (struct share){
        .record_size = record_size,
        .batch_records =
            record_size > WINDOW_SIZE || computes(task) ? 1 : WINDOW_SIZE / record_size,
        .calls = (int64_t)calls,
        .letter = (char)('a' + task->owner % 26),
    };
    size_t size = record_size * share->batch_records;
    void *window;
    if (posix_memalign(&window, PAGE_ALIGNMENT, size))
        return task_fail(task, "there is no memory for a buffer of %zu bytes", size);
    share->window = memset(window, task->writing ? share->letter : 0, size);
    return true;
}

/* Wipes the window afterwards, so that a read that delivers nothing cannot pass. */
static bool verify(const struct share *share, const struct task *task, size_t size, int64_t offset)
{
    char *data = share->window;
    if (data[0] == share->letter && !memcmp(data, data + 1, size - 1)) {
        memset(data, 0, size);
        return true;
    }
    size_t at = 0;
    while (data[at] == share->letter)
        at++;
    return task_fail(task, "byte %lld of the data of task %d is 0x%02x instead of '%c'",
                     (long long)offset + (long long)at, task->owner, (unsigned char)data[at],
                     share->letter);
}

/* Keeps a core busy, as a simulation would. Returns the seconds that it really took. */
static double compute(double seconds)
{
    double start = now();
    while (now() - start < seconds)
        continue;
    return now() - start;
}

static bool move_batch(const struct share *share, struct task *task, size_t size, size_t count,
                       struct result *result)
{
    int64_t offset = (int64_t)result->bytes;
    size_t done = task->seating->backend->transfer(task, share->window, size, count);
    result->bytes += (double)(done * size);
    result->calls += (double)(done < count ? done + 1 : done);
    if (done < count)
        return task_fail(task, "cannot %s %zu bytes at byte %.0f of a share of %lld",
                         task->writing ? "write" : "read", size, result->bytes,
                         (long long)task->share);
    if (task->writing || task->options->unverified)
        return true;

    double start = now();
    bool ok = verify(share, task, size * count, offset);
    result->seconds[VERIFYING] += now() - start;
    return ok;
}

bool share_move(const struct share *share, struct task *task, struct result *result)
{
    bool ok = true;
    for (int64_t left = task->share; ok && left > 0;) {
        bool first = left == task->share;
        if (!first && computes(task))
            result->seconds[COMPUTING] += compute(task->options->compute_seconds);
        int64_t size = first ? first_call_size(task) : smaller((int64_t)share->record_size, left);
        int64_t count = first ? 1 : smaller((int64_t)share->batch_records, left / size);
        ok = move_batch(share, task, (size_t)size, (size_t)count, result);
        left -= size * count;
    }
    /* The others may have calls left, in which this task must take part. */
    if (task->collective)
        for (int64_t call = (int64_t)result->calls; call < share->calls; call++)
            ok &= task->seating->backend->transfer(task, share->window, 0, 1) == 1;
    return ok;
}
