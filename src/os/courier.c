/* The background writer. Its buffer is a ring of jobs, each a head and then the bytes. Calls on the
 * default mutex and conditions used here cannot fail, so their results are not looked at. */
#include "os/courier.h"

#include "os/fork.h"
#include "os/thread.h"

#define LARGEST_JOB MiB

struct job {
    struct outlet *outlet; /* NULL: the rest of the ring is unused */
    const struct part *part;
    int64_t at, size;
};

static pthread_mutex_t membership = PTHREAD_MUTEX_INITIALIZER; /* around starting and stopping */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t work = PTHREAD_COND_INITIALIZER, progress = PTHREAD_COND_INITIALIZER;

static struct courier {
    int users;
    pthread_t thread;
    char *ring;
    int64_t size;
    int64_t head, used; /* where the oldest job starts, and the bytes of all */

    /* A request to take a FILE's lock, one at a time. */
    struct outlet *asker;
    FILE *to_lock;
} courier;

/* A child has no thread, and the writes that it finds waiting are the parent's to make. */
static int forks;

static void start_afresh(void)
{
    membership = mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    work = progress = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    courier = (struct courier){0};
    forks++;
}

AT_FORK(NULL, NULL, start_afresh)

static int64_t job_span(int64_t size)
{
    return (int64_t)sizeof(struct job) + round_up(size, sizeof(struct job));
}

static struct job *job_at(int64_t offset)
{
    return (struct job *)(void *)(courier.ring + offset % courier.size);
}

static void do_job(void)
{
    struct job *job = job_at(courier.head);
    struct outlet *outlet = job->outlet;
    if (outlet && !outlet->err) {
        pthread_mutex_unlock(&mutex);
        outlet->err = part_write(job->part, job + 1, job->size, job->at);
        error_forget();
        pthread_mutex_lock(&mutex);
    }
    if (outlet && !--outlet->waiting && outlet->locked) {
        funlockfile(outlet->locked);
        outlet->locked = NULL;
    }
    courier.used -= job_span(job->size);
    courier.head = (courier.head + job_span(job->size)) % courier.size;
}

static void *run(void *unused)
{
    pthread_mutex_lock(&mutex);
    while (courier.users) {
        if (courier.asker) {
            if (courier.asker->waiting && !ftrylockfile(courier.to_lock))
                courier.asker->locked = courier.to_lock;
            courier.asker = NULL;
        } else if (courier.used) {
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
    int users = courier.users += change;
    pthread_cond_signal(&work);
    pthread_mutex_unlock(&mutex);
    return users;
}

int outlet_open(struct outlet *outlet, int64_t buffer_size)
{
    int err = 0;
    pthread_mutex_lock(&membership);
    if (add_users(1) == 1) {
        courier.size = buffer_size - buffer_size % (int64_t)sizeof(struct job);
        courier.ring = malloc(courier.size);
        err = courier.ring ? thread_start(&courier.thread, run, NULL) : out_of_memory();
    }
    if (err) {
        free(courier.ring);
        add_users(-1);
    }
    pthread_mutex_unlock(&membership);
    outlet->in_use = !err;
    outlet->forks = forks;
    return err;
}

static void wait_until_written(const struct outlet *outlet)
{
    pthread_mutex_lock(&mutex);
    pthread_cond_signal(&work);
    while (outlet->waiting)
        pthread_cond_wait(&progress, &mutex);
    pthread_mutex_unlock(&mutex);
}

void outlet_close(struct outlet *outlet)
{
    if (!outlet->in_use || outlet->forks != forks)
        return;
    outlet->in_use = false;
    wait_until_written(outlet);
    pthread_mutex_lock(&membership);
    if (!add_users(-1)) {
        pthread_join(courier.thread, NULL);
        free(courier.ring);
    }
    pthread_mutex_unlock(&membership);
}

/* Waits for a run of `span` free bytes, and takes it. */
static struct job *make_room(int64_t span)
{
    for (;;) {
        if (!courier.used)
            courier.head = 0; /* pages that are already there */
        int64_t to_end = courier.size - (courier.head + courier.used) % courier.size;
        int64_t skipped = span > to_end ? to_end : 0;
        if (courier.used + skipped + span <= courier.size) {
            if (skipped)
                *job_at(courier.head + courier.used) =
                    (struct job){.size = skipped - (int64_t)sizeof(struct job)};
            courier.used += skipped + span;
            return job_at(courier.head + courier.used - span);
        }
        pthread_cond_signal(&work);
        pthread_cond_wait(&progress, &mutex);
    }
}

/* False if the program holds the lock itself. */
static bool have_locked(struct outlet *outlet, FILE *guard)
{
    if (outlet->locked || !outlet->waiting)
        return true;
    while (courier.asker)
        pthread_cond_wait(&progress, &mutex);
    courier.asker = outlet;
    courier.to_lock = guard;
    pthread_cond_signal(&work);
    while (courier.asker == outlet)
        pthread_cond_wait(&progress, &mutex);
    return outlet->locked || !outlet->waiting;
}

int outlet_post(struct outlet *outlet, const struct part *part, FILE *guard, const void *data,
                size_t size, int64_t at)
{
    bool guarded = true;
    for (int64_t done = 0, step; done < (int64_t)size && !outlet->err; done += step) {
        pthread_mutex_lock(&mutex);
        step = min64((int64_t)size - done, min64(LARGEST_JOB, courier.size / 4));
        struct job *job = make_room(job_span(step));
        *job = (struct job){outlet, part, at + done, step};
        memcpy(job + 1, (const char *)data + done, step);
        outlet->waiting++;
        guarded = !guard || have_locked(outlet, guard);
        pthread_mutex_unlock(&mutex);
    }
    return guarded ? outlet_status(outlet, part) : outlet_drain(outlet, part);
}

void outlet_dispatch(const struct outlet *outlet)
{
    if (!outlet->in_use)
        return;
    pthread_mutex_lock(&mutex);
    if (outlet->waiting)
        pthread_cond_signal(&work);
    pthread_mutex_unlock(&mutex);
}

bool outlet_is_idle(const struct outlet *outlet)
{
    if (!outlet->in_use)
        return true;
    pthread_mutex_lock(&mutex);
    bool idle = !outlet->waiting;
    pthread_mutex_unlock(&mutex);
    return idle;
}

int outlet_status(const struct outlet *outlet, const struct part *part)
{
    int err = outlet->err;
    return err ? fail_in(part->path, -err, "cannot write in the background: %s", strerror(-err))
               : 0;
}

int outlet_drain(struct outlet *outlet, const struct part *part)
{
    if (outlet->in_use)
        wait_until_written(outlet);
    return outlet_status(outlet, part);
}
