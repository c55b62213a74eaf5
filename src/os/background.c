/* The background writer. Its buffer is a ring of jobs, each a head and then the bytes. Calls on the
 * default mutex and conditions used here cannot fail, so their results are not looked at. */
#include "os/background.h"

#include "os/fork.h"
#include "os/thread.h"

#define LARGEST_JOB MiB

struct job {
    struct background *background; /* NULL: the rest of the ring is unused */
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
    struct background *asker;
    FILE *to_lock;
} writer;

/* A child has no thread, and the writes that it finds waiting are the parent's to make. */
static int forks;

static void start_afresh(void)
{
    membership = mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    work = progress = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    writer = (struct writer){0};
    forks++;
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
    struct background *background = job->background;
    if (background && !background->err) {
        pthread_mutex_unlock(&mutex);
        background->err = part_write(job->part, job + 1, job->size, job->at);
        error_forget();
        pthread_mutex_lock(&mutex);
    }
    if (background && !--background->waiting && background->locked) {
        funlockfile(background->locked);
        background->locked = NULL;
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

int background_open(struct background *background, int64_t buffer_size)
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
    background->in_use = !err;
    background->forks = forks;
    return err;
}

static void wait_until_written(const struct background *background)
{
    pthread_mutex_lock(&mutex);
    pthread_cond_signal(&work);
    while (background->waiting)
        pthread_cond_wait(&progress, &mutex);
    pthread_mutex_unlock(&mutex);
}

void background_close(struct background *background)
{
    if (!background->in_use || background->forks != forks)
        return;
    background->in_use = false;
    wait_until_written(background);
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
static bool have_locked(struct background *background, FILE *guard)
{
    if (background->locked || !background->waiting)
        return true;
    while (writer.asker)
        pthread_cond_wait(&progress, &mutex);
    writer.asker = background;
    writer.to_lock = guard;
    pthread_cond_signal(&work);
    while (writer.asker == background)
        pthread_cond_wait(&progress, &mutex);
    return background->locked || !background->waiting;
}

int background_post(struct background *background, const struct part *part, FILE *guard,
                    const void *data, size_t size, int64_t at)
{
    bool guarded = true;
    for (int64_t done = 0, step; done < (int64_t)size && !background->err; done += step) {
        pthread_mutex_lock(&mutex);
        step = min64((int64_t)size - done, min64(LARGEST_JOB, writer.size / 4));
        struct job *job = make_room(job_span(step));
        *job = (struct job){background, part, at + done, step};
        memcpy(job + 1, (const char *)data + done, step);
        background->waiting++;
        guarded = !guard || have_locked(background, guard);
        pthread_mutex_unlock(&mutex);
    }
    return guarded ? background_status(background, part) : background_drain(background, part);
}

void background_dispatch(const struct background *background)
{
    if (!background->in_use)
        return;
    pthread_mutex_lock(&mutex);
    if (background->waiting)
        pthread_cond_signal(&work);
    pthread_mutex_unlock(&mutex);
}

bool background_is_idle(const struct background *background)
{
    if (!background->in_use)
        return true;
    pthread_mutex_lock(&mutex);
    bool idle = !background->waiting;
    pthread_mutex_unlock(&mutex);
    return idle;
}

int background_status(const struct background *background, const struct part *part)
{
    int err = background->err;
    return err ? fail_in(part->path, -err, "cannot write in the background: %s", strerror(-err))
               : 0;
}

int background_drain(struct background *background, const struct part *part)
{
    if (background->in_use)
        wait_until_written(background);
    return background_status(background, part);
}
