/* The blocks go round: from the spare ones to the caller, to the worker, and back. Calls on the
 * default mutex and condition used here cannot fail, so their results are not looked at. */
#include "background/snapshot.h"

#include "os/process.h"

#define LARGEST_BLOCK (2 * MiB)

/* A snapshot grows only while this much more memory can be had, so that the rest of the checkpoint
 * and the program do not run out. */
#define HEADROOM (64 * MiB)

void snapshot_init(struct snapshot *snapshot, int64_t most)
{
    int64_t block_size = min64(LARGEST_BLOCK, most / 2);
    *snapshot = (struct snapshot){.block_size = block_size,
                                  .most_blocks = most / block_size,
                                  .mutex = PTHREAD_MUTEX_INITIALIZER,
                                  .changed = PTHREAD_COND_INITIALIZER};
}

static void push_spare(struct snapshot *snapshot, struct block *block)
{
    block->next = snapshot->spare;
    block->used = 0;
    snapshot->spare = block;
}

void snapshot_free(struct snapshot *snapshot)
{
    for (struct block *it = snapshot->spare, *next; it; it = next) {
        next = it->next;
        free(it->bytes);
        free(it);
    }
    snapshot->spare = NULL;
    snapshot->blocks = 0;
    buffer_free(&snapshot->result);
}

static int make_block(struct snapshot *snapshot, struct block **block)
{
    int err = ALLOCATE(*block, 1);
    if (!err && (err = allocate_pages(&(*block)->bytes, snapshot->block_size))) {
        free(*block);
        *block = NULL;
    }
    snapshot->blocks += !err;
    return err;
}

/* NULL at the bound, or if memory is short. */
static struct block *try_to_grow(struct snapshot *snapshot)
{
    enum { BLOCKS_PER_CHECK = HEADROOM / 4 / LARGEST_BLOCK };
    struct block *block = NULL;
    if (snapshot->blocks < snapshot->most_blocks &&
        ((snapshot->blocks - 1) % BLOCKS_PER_CHECK || has_memory_to_spare(HEADROOM)) &&
        make_block(snapshot, &block))
        error_forget();
    return block;
}

/* Gives the block that is done back, if there is one. NULL after a cancellation. */
static struct block *next_to_replay(struct snapshot *snapshot, struct block *done)
{
    pthread_mutex_lock(&snapshot->mutex);
    if (done) {
        push_spare(snapshot, done);
        pthread_cond_broadcast(&snapshot->changed);
    }
    while (!snapshot->replay.has_ended && !snapshot->is_cancelled &&
           !(snapshot->first && snapshot->is_released))
        pthread_cond_wait(&snapshot->changed, &snapshot->mutex);
    struct block *next = snapshot->is_cancelled ? NULL : snapshot->first;
    if (next)
        snapshot->first = next->next;
    pthread_mutex_unlock(&snapshot->mutex);
    return next;
}

static int write_out(struct worker *worker)
{
    struct snapshot *snapshot = (struct snapshot *)worker;
    struct replay *replay = &snapshot->replay;
    for (struct block *it = NULL; (it = next_to_replay(snapshot, it));)
        replay_add(replay, (struct reader){.next = it->bytes, .left = it->used});
    int err = replay->has_ended ? replay_finish(replay, &snapshot->result)
                                : fail(E_REJECTED, "the checkpoint was given up");
    replay_clear(replay);
    return err;
}

static void set_and_wake(struct snapshot *snapshot, bool *flag)
{
    pthread_mutex_lock(&snapshot->mutex);
    *flag = true;
    pthread_cond_broadcast(&snapshot->changed);
    pthread_mutex_unlock(&snapshot->mutex);
}

void snapshot_release(struct snapshot *snapshot)
{
    set_and_wake(snapshot, &snapshot->is_released);
}

void snapshot_cancel(struct snapshot *snapshot)
{
    set_and_wake(snapshot, &snapshot->is_cancelled);
}

/* A log that is whole is still written. */
static void abandon(struct worker *worker)
{
    struct snapshot *snapshot = (struct snapshot *)worker;
    if (!snapshot->is_whole)
        snapshot_cancel(snapshot);
}

/* Each time that the worker has waited for the disk, it has to wait for a core as well. So it makes
 * fewer and larger writes than the program's thread would, if the bound allows. */
static int64_t buffer_size(const struct snapshot *snapshot)
{
    return snapshot->most_blocks >= 64 ? 4 * UNCACHED_BUFFER : UNCACHED_BUFFER;
}

int snapshot_begin(struct snapshot *snapshot, struct reader state)
{
    struct block *block = NULL;
    int err = replay_open(&snapshot->replay, state, buffer_size(snapshot));
    if (!err && !snapshot->spare && !(err = make_block(snapshot, &block)))
        push_spare(snapshot, block);
    buffer_free(&snapshot->result);
    snapshot->is_released = snapshot->is_cancelled = false;
    snapshot->is_whole = false;
    snapshot->worker = (struct worker){write_out, abandon, .owner = snapshot};
    if (err || (err = worker_start(&snapshot->worker)))
        replay_clear(&snapshot->replay);
    return err;
}

static struct block *take_spare(struct snapshot *snapshot, bool waits)
{
    pthread_mutex_lock(&snapshot->mutex);
    while (waits && !snapshot->spare)
        pthread_cond_wait(&snapshot->changed, &snapshot->mutex);
    struct block *block = snapshot->spare;
    if (block)
        snapshot->spare = block->next;
    pthread_mutex_unlock(&snapshot->mutex);
    return block;
}

struct block *snapshot_take(struct snapshot *snapshot, bool waits)
{
    struct block *block = take_spare(snapshot, false);
    if (block || (block = try_to_grow(snapshot)))
        return block;
    snapshot_release(snapshot);
    return take_spare(snapshot, waits);
}

void snapshot_add(struct snapshot *snapshot, struct block *block)
{
    block->next = NULL;
    pthread_mutex_lock(&snapshot->mutex);
    *(snapshot->first ? &snapshot->last->next : &snapshot->first) = block;
    snapshot->last = block;
    if (snapshot->is_released)
        pthread_cond_broadcast(&snapshot->changed);
    pthread_mutex_unlock(&snapshot->mutex);
}

bool snapshot_is_written(const struct snapshot *snapshot)
{
    return worker_is_done(&snapshot->worker, &(bool){false});
}

int snapshot_end(struct snapshot *snapshot)
{
    snapshot_release(snapshot);
    int err = worker_join(&snapshot->worker);
    while (snapshot->first) {
        struct block *block = snapshot->first;
        snapshot->first = block->next;
        push_spare(snapshot, block);
    }
    return err;
}
