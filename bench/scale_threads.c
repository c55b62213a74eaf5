/* Times open and close with threads as the ranks of the generic interface, and counts the messages
 * that they exchange. Usage: scale-threads FILE w|r RANKS FILES. The times include waking every
 * thread twice for each callback. */
#include "scale.h"

#include <pthread.h>
#include <string.h>
#include <time.h>

#include "sion_generic.h"

enum { STACK = 256 * 1024, MAX_RANKS = 1000000 };

struct rank {
    pthread_t thread;
    void *share; /* its buffer in the current callback */
    struct traffic opening, closing, *traffic;
};

static struct job {
    const char *name, *mode;
    int api, size, files;
    struct rank *ranks;
    pthread_barrier_t barrier;
    int callbacks;
} job;

static int number_of(const struct rank *rank)
{
    return (int)(rank - job.ranks);
}

static int barrier(void *group)
{
    (void)group;
    pthread_barrier_wait(&job.barrier);
    return 0;
}

static size_t bytes_of(int type, int n)
{
    return (size_t)n * (type == _SION_INT64 ? 8 : 4);
}

enum direction { GATHER, SCATTER, BROADCAST };

/* The root copies everything while the others wait. */
static int transfer(enum direction direction, struct rank *self, void *mine, char *all, size_t size,
                    int root)
{
    bool is_root = number_of(self) == root;
    *(is_root == (direction == GATHER) ? &self->traffic->received : &self->traffic->sent) +=
        (long long)size * (is_root && direction != BROADCAST ? job.size : 1);
    self->share = mine;
    barrier(self);
    if (is_root)
        job.callbacks++;
    for (int i = 0; is_root && i < job.size; i++) {
        if (direction == GATHER)
            memmove(all, job.ranks[i].share, size);
        else
            memmove(job.ranks[i].share, all, size);
        all += direction == BROADCAST ? 0 : size;
    }
    return barrier(self);
}

static int bcast(void *data, void *group, int type, int n, int root)
{
    return transfer(BROADCAST, group, data, data, bytes_of(type, n), root);
}

static int gather(void *mine, void *all, void *group, int type, int n, int root)
{
    return transfer(GATHER, group, mine, all, bytes_of(type, n), root);
}

static int scatter(void *all, void *mine, void *group, int type, int n, int root)
{
    return transfer(SCATTER, group, mine, all, bytes_of(type, n), root);
}

static int never_called(void *mine, void *all, void *group, int type, int *counts, int n, int root)
{
    (void)mine, (void)all, (void)group, (void)type, (void)counts, (void)n, (void)root;
    require(false, "a callback for unequal shares was called");
    return 1;
}

/* Only collective writes talk within a file's group, so the whole job can stand for it. */
static int create_group(void **local, void *global, int grank, int gsize, int lrank, int lsize,
                        int file, int files)
{
    (void)grank, (void)gsize, (void)lrank, (void)lsize, (void)file, (void)files;
    *local = global;
    return 0;
}

static int free_group(void *local)
{
    (void)local;
    return 0;
}

static double time_together(void)
{
    struct timespec now;
    barrier(NULL);
    require(!clock_gettime(CLOCK_MONOTONIC, &now), "cannot read the clock");
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void *run_rank(void *argument)
{
    struct rank *self = argument;
    int rank = number_of(self), files = job.files, slots = job.size / files;
    int file = rank / slots, slot = rank % slots;
    sion_int64 chunk = 64;
    sion_int32 block = 64;

    barrier(self);
    double before = rank ? 0 : peak_mib(), start = time_together();
    self->traffic = &self->opening;
    int sid = sion_generic_paropen(job.api, job.name, job.mode, &chunk, &block, self, rank,
                                   job.size, &file, &files, &slot, &slots, NULL, NULL);
    require(sid >= 0, "cannot open");
    double opened = time_together();
    move_label(sid, rank, *job.mode == 'w');
    double moved = time_together();
    self->traffic = &self->closing;
    require(sion_generic_parclose(sid) == SION_SUCCESS, "cannot close");
    double closed = time_together();

    if (!rank)
        printf("%d threads, %d file(s), %s: open %.3f s, close %.3f s, %d collective callbacks\n"
               "  the process: peak %.1f MiB, %.1f before the open\n",
               job.size, job.files, job.mode, opened - start, closed - moved, job.callbacks,
               peak_mib(), before);
    return NULL;
}

static void run_ranks(void)
{
    pthread_attr_t small;
    job.ranks = calloc(job.size, sizeof *job.ranks);
    require(job.ranks && !pthread_barrier_init(&job.barrier, NULL, job.size) &&
                !pthread_attr_init(&small) && !pthread_attr_setstacksize(&small, STACK),
            "cannot prepare the threads");
    for (int i = 0; i < job.size; i++)
        require(!pthread_create(&job.ranks[i].thread, &small, run_rank, &job.ranks[i]),
                "cannot start so many threads");
    for (int i = 0; i < job.size; i++)
        require(!pthread_join(job.ranks[i].thread, NULL), "cannot join a thread");
}

static void print_rank(const char *who, int rank)
{
    print_traffic(who, rank, job.ranks[rank].opening, job.ranks[rank].closing);
    putchar('\n');
}

int main(int argc, char **argv)
{
    require(argc == 5, "usage: scale-threads FILE w|r RANKS FILES");
    long size = strtol(argv[3], NULL, 10), files = strtol(argv[4], NULL, 10);
    require(files > 0 && files < size && size <= MAX_RANKS && size % files == 0,
            "there must be at most a million ranks, and equally many, two or more, for each file");
    int api = sion_generic_create_api("threads");
    job = (struct job){argv[1], argv[2], api, (int)size, .files = (int)files};
    require(sion_generic_register_create_local_commgroup_cb(api, create_group) &&
                sion_generic_register_free_local_commgroup_cb(api, free_group) &&
                sion_generic_register_barrier_cb(api, barrier) &&
                sion_generic_register_bcastr_cb(api, bcast) &&
                sion_generic_register_gatherr_cb(api, gather) &&
                sion_generic_register_scatterr_cb(api, scatter) &&
                sion_generic_register_gathervr_cb(api, never_called) &&
                sion_generic_register_scattervr_cb(api, never_called),
            "cannot register the callbacks");
    run_ranks();

    print_rank("root", 0);
    if (files > 1)
        print_rank("leader", (int)(size - size / files));
    print_rank("ordinary", job.size - 1);
    free(job.ranks);
    return sion_generic_free_api(api) == SION_SUCCESS ? EXIT_SUCCESS : EXIT_FAILURE;
}
