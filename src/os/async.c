/* The background writer. Its buffer is a ring of jobs, each a head and then the bytes. Calls on the
 * default mutex and conditions used here cannot fail, so their results are not looked at. */
#include "os/async.h"

#include "os/fork.h"
#include "os/thread.h"

#define LARGEST_JOB MiB

struct job {
    struct async_file *async; /* NULL: the rest of the ring is unused */
    const struct part *part;
    int64_t at, size;
};

static pthread_mutex_t membership = PTHREAD_MUTEX_INITIALIZER; /* around starting and stopping */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t work = PTHREAD_COND_INITIALIZER, progress = PTHREAD_COND_INITIALIZER;

static struct writer {
    int users;
    pthread_t thread;
    char *ring;
    int64_t size;
    int64_t head, used; /* where the oldest job starts, and the bytes of all */

    /* A request to take a FILE's lock, one at a time. */
    struct async_file *asker;
    FILE *to_lock;
} writer;

/* A child has no thread, and the writes that it finds waiting are the parent's to make. */
static void start_afresh(void)
{
    membership = mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    work = progress = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    writer = (struct writer){0};
}

AT_FORK(NULL, NULL, start_afresh)

static int64_t job_span(int64_t size)
{
    return (int64_t)sizeof(struct job) + round_up(size, sizeof(struct job));
}

static struct job *job_at(int64_t offset)
{
    return (struct job *)(void *)(writer.ring + offset % writer.size);
}

static void do_job(void)
{
    struct job *job = job_at(writer.head);
    struct async_file *async = job->async;
    if (async && !async->err) {
        pthread_mutex_unlock(&mutex);
        async->err = part_write(job->part, job + 1, job->size, job->at);
        error_forget();
        pthread_mutex_lock(&mutex);
    }
    if (async && !--async->waiting && async->locked) {
        funlockfile(async->locked);
        async->locked = NULL;
    }
    writer.used -= job_span(job->size);
    writer.head = (writer.head + job_span(job->size)) % writer.size;
}

static void *run(void *unused)
{
    pthread_mutex_lock(&mutex);
    while (writer.users) {
        if (writer.asker) {
            if (writer.asker->waiting && !ftrylockfile(writer.to_lock))
                writer.asker->locked = writer.to_lock;
            writer.asker = NULL;
        } else if (writer.used) {
            do_job();
        } else {
            pthread_cond_wait(&work, &mutex);
            continue;
        }
        pthread_cond_broadcast(&progress);
    }
    pthread_mutex_unlock(&mutex);
    return unused;
}

static int add_users(int change)
{
    pthread_mutex_lock(&mutex);
    int users = writer.users += change;
    pthread_cond_signal(&work);
    pthread_mutex_unlock(&mutex);
    return users;
}

int async_open(struct async_file *async, int64_t buffer_size)
{
    int err = 0;
    pthread_mutex_lock(&membership);
    if (add_users(1) == 1) {
        writer.size = buffer_size - buffer_size % (int64_t)sizeof(struct job);
        writer.ring = malloc(writer.size);
        err = writer.ring ? thread_start(&writer.thread, run, NULL) : out_of_memory();
    }
    if (err) {
        free(writer.ring);
        add_users(-1);
    }
    pthread_mutex_unlock(&membership);
    async->in_use = !err;
    async->forks = process_forks;
    return err;
}

static void wait_until_written(const struct async_file *async)
{
    pthread_mutex_lock(&mutex);
    pthread_cond_signal(&work);
    while (async->waiting)
        pthread_cond_wait(&progress, &mutex);
    pthread_mutex_unlock(&mutex);
}

void async_close(struct async_file *async)
{
    if (!async->in_use || async->forks != process_forks)
        return;
    async->in_use = false;
    wait_until_written(async);
    pthread_mutex_lock(&membership);
    if (!add_users(-1)) {
        pthread_join(writer.thread, NULL);
        free(writer.ring);
    }
    pthread_mutex_unlock(&membership);
}

/* Waits for a run of `span` free bytes, and takes it. */
static struct job *make_room(int64_t span)
{
    for (;;) {
        if (!writer.used)
            writer.head = 0; /* pages that are already there */
        int64_t to_end = writer.size - (writer.head + writer.used) % writer.size;
        int64_t skipped = span > to_end ? to_end : 0;
        if (writer.used + skipped + span <= writer.size) {
            if (skipped)
                *job_at(writer.head + writer.used) =
                    (struct job){.size = skipped - (int64_t)sizeof(struct job)};
            writer.used += skipped + span;
            return job_at(writer.head + writer.used - span);
        }
        pthread_cond_signal(&work);
        pthread_cond_wait(&progress, &mutex);
    }
}

/* False if the program holds the lock itself. */
static bool have_locked(struct async_file *async, FILE *guard)
{
    if (async->locked || !async->waiting)
        return true;
    while (writer.asker)
        pthread_cond_wait(&progress, &mutex);
    writer.asker = async;
    writer.to_lock = guard;
    pthread_cond_signal(&work);
    while (writer.asker == async)
        pthread_cond_wait(&progress, &mutex);
    return async->locked || !async->waiting;
}

int async_post(struct async_file *async, const struct part *part, FILE *guard, const void *data,
               size_t size, int64_t at)
{
    bool guarded = true;
    for (int64_t done = 0, step; done < (int64_t)size && !async->err; done += step) {
        pthread_mutex_lock(&mutex);
        step = min64((int64_t)size - done, min64(LARGEST_JOB, writer.size / 4));
        struct job *job = make_room(job_span(step));
        *job = (struct job){async, part, at + done, step};
        memcpy(job + 1, (const char *)data + done, step);
        async->waiting++;
        guarded = !guard || have_locked(async, guard);
        pthread_mutex_unlock(&mutex);
    }
    return guarded ? async_status(async, part) : async_drain(async, part);
}

void async_dispatch(const struct async_file *async)
{
    if (!async->in_use)
        return;
    pthread_mutex_lock(&mutex);
    if (async->waiting)
        pthread_cond_signal(&work);
    pthread_mutex_unlock(&mutex);
}

bool async_is_idle(const struct async_file *async)
{
    if (!async->in_use)
        return true;
    pthread_mutex_lock(&mutex);
    bool idle = !async->waiting;
    pthread_mutex_unlock(&mutex);
    return idle;
}

int async_status(const struct async_file *async, const struct part *part)
{
    int err = async->err;
    return err ? fail_in(part->path, -err, "cannot write in the background: %s", strerror(-err))
               : 0;
}

int async_drain(struct async_file *async, const struct part *part)
{
    if (async->in_use)
        wait_until_written(async);
    return async_status(async, part);
}
