/* The buffers form a ring, and two semaphores count the empty and the filled ones. Of the calls on
 * those, only a wait can fail. */
#include "os/prefetch.h"

#include <semaphore.h>
#include <stdatomic.h>

#include "os/thread.h"
#include "os/uncached.h"
#include "os/worker.h"

#define PATIENCE (5 * SECOND)

struct fetched {
    char *buffer;
    size_t size;
};

struct prefetch {
    struct worker worker;
    struct part part; /* opened once more, since the worker changes the descriptor's flags */
    struct buffer extents;
    size_t taken; /* how many of those */
    struct fetched slots[PREFETCH_DEPTH];
    size_t buffer_size;
    sem_t empty, filled;
    atomic_bool is_cancelled; /* by the caller, an error, a long wait or the exit */
};

/* Wakes both sides, which then leave the buffers alone. */
static void cancel(struct worker *worker)
{
    struct prefetch *it = (struct prefetch *)worker;
    it->is_cancelled = true;
    sem_post(&it->empty);
    sem_post(&it->filled);
}

/* Gives false if the prefetch has been cancelled, as it is by a long wait. Or else its thread would
 * keep a process alive whose own threads have all ended. */
static bool wait_for(struct prefetch *prefetch, sem_t *semaphore)
{
    int64_t end = read_clock(CLOCK_REALTIME) + PATIENCE; /* a jump of it does no harm */
    while (!prefetch->is_cancelled &&
           sem_timedwait(semaphore, &(struct timespec){end / SECOND, end % SECOND}))
        if (errno != EINTR)
            cancel(&prefetch->worker);
    return !prefetch->is_cancelled;
}

static int read_extents(struct worker *worker)
{
    struct prefetch *it = (struct prefetch *)worker;
    size_t number = 0;
    for_each_item (const struct extent, extent, it->extents) {
        struct fetched *slot = &it->slots[number++ % PREFETCH_DEPTH];
        if (!wait_for(it, &it->empty))
            break;
        slot->size = extent->size;
        if (part_read_uncached(&it->part, slot->buffer, 1, &slot->size, extent->at))
            cancel(worker);
        else
            sem_post(&it->filled);
    }
    return 0;
}

struct prefetch *prefetch_start(const struct part *part, struct buffer *extents, size_t buffer_size)
{
    struct prefetch *it = NULL;
    int err = buffer_status(extents);
    /* A temporary file has no name, so the worker could not have a descriptor of its own. */
    if (err || part->temporary || ALLOCATE(it, 1)) {
        buffer_free(extents);
        error_forget();
        return NULL;
    }
    *it = (struct prefetch){
        {read_extents, cancel, .owner = it}, .extents = *extents, .buffer_size = buffer_size};
    sem_init(&it->empty, 0, PREFETCH_DEPTH);
    sem_init(&it->filled, 0, 0);
    for (int i = 0; !err && i < PREFETCH_DEPTH; i++)
        err = (it->slots[i].buffer = uncached_buffer_new(buffer_size)) ? 0 : -ENOMEM;
    if (!err && !part_open_again(&it->part, part) && !worker_start(&it->worker))
        return it;
    prefetch_free(it);
    error_forget();
    return NULL;
}

static bool holds(struct extent outer, struct extent inner)
{
    return inner.at >= outer.at && inner.at + inner.size <= outer.at + outer.size;
}

bool prefetch_take(struct prefetch *prefetch, struct extent wanted, char **buffer,
                   struct extent *held)
{
    const struct extent *extents = (void *)prefetch->extents.data;
    if (prefetch->taken == prefetch->extents.size / sizeof *extents ||
        !holds(extents[prefetch->taken], wanted) || worker_is_of_parent(&prefetch->worker) ||
        !wait_for(prefetch, &prefetch->filled))
        return false;
    struct fetched *slot = &prefetch->slots[prefetch->taken % PREFETCH_DEPTH];
    struct extent read = {extents[prefetch->taken++].at, (int64_t)slot->size};
    if (!holds(read, wanted))
        return false;
    char *used = *buffer;
    *buffer = slot->buffer;
    slot->buffer = used;
    *held = read;
    sem_post(&prefetch->empty);
    return true;
}

void prefetch_free(struct prefetch *prefetch)
{
    if (!prefetch)
        return;
    cancel(&prefetch->worker);
    (void)worker_join(&prefetch->worker); /* its job never fails */
    sem_destroy(&prefetch->empty);
    sem_destroy(&prefetch->filled);
    for (int i = 0; i < PREFETCH_DEPTH; i++)
        uncached_buffer_free(prefetch->slots[i].buffer, prefetch->buffer_size);
    buffer_free(&prefetch->extents);
    part_free(&prefetch->part);
    free(prefetch);
}
