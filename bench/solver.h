/* A solver that computes on every rank between checkpoints, and the timing of one way to keep them.
 *
 * A cycle is a checkpoint and the steps after it. Every step does the same arithmetic, so what a
 * cycle takes beyond those steps alone is lost to the checkpoint, in whichever thread or process.
 */
#ifndef BENCH_SOLVER_H
#define BENCH_SOLVER_H

#include "field.h"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <unistd.h>

enum {
    KEEP = 2,
    WARM_CYCLES = KEEP + 1, /* the last of them is the first to prune */
    MOST_CYCLES = 100,
    NAME_SIZE = 64
};

#define COURANT 0.5

struct solver {
    MPI_Comm comm;
    int rank;
    sion_box box;
    double *data;
    double shift;           /* how far the values have moved */
    char folder[NAME_SIZE]; /* of the current run */
};

/* Checkpoints are numbered from 0. Only `save` is required. */
struct way {
    void (*open)(struct solver *solver);
    void (*save)(struct solver *solver, int number); /* and prune */
    void (*attend)(void);                            /* in each step */
    void (*close)(struct solver *solver);
    void (*restore)(struct solver *solver, int number);
};

/* In seconds, on the slowest rank. */
struct cycle {
    double whole, standstill, attending;
};

static inline void name_checkpoint(const struct solver *solver, int number, char *name)
{
    MUST(snprintf(name, NAME_SIZE, "%s/%d", solver->folder, number) < NAME_SIZE);
}

static inline int remove_entry(const char *path, const struct stat *status, int kind,
                               struct FTW *where)
{
    (void)status, (void)kind, (void)where;
    return remove(path);
}

static inline void remove_tree(const char *path)
{
    MUST(!nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS));
}

/* For a way whose checkpoint is one file or folder, once all ranks have finished `newest`. */
static inline void prune(const struct solver *solver, int newest)
{
    char name[NAME_SIZE];
    MPI_Barrier(solver->comm);
    if (solver->rank == 0 && newest >= KEEP) {
        name_checkpoint(solver, newest - KEEP, name);
        remove_tree(name);
    }
}

static inline int evict_entry(const char *path, const struct stat *status, int kind,
                              struct FTW *where)
{
    (void)status, (void)where;
    if (kind == FTW_F) {
        int fd = open(path, O_RDONLY);
        MUST(fd >= 0 && !fsync(fd) && !posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED) && !close(fd));
    }
    return 0;
}

/* Drops the run's files from the page cache. Under tests/bin/with-glusterfs, each client has them
 * there, and so have the bricks. */
static inline void evict(const struct solver *solver)
{
    char pattern[4096];
    glob_t bricks;
    const char *volume = getenv("GLUSTER");
    MPI_Barrier(solver->comm);
    MUST(!nftw(solver->folder, evict_entry, 4, FTW_PHYS));
    MPI_Barrier(solver->comm);
    if (!volume)
        return;
    (void)snprintf(pattern, sizeof pattern, "%s/brick*/%s", volume, solver->folder);
    if (!glob(pattern, 0, NULL, &bricks))
        for (size_t i = 0; i < bricks.gl_pathc; i++)
            MUST(!nftw(bricks.gl_pathv[i], evict_entry, 4, FTW_PHYS));
    globfree(&bricks);
}

static inline double slowest(const struct solver *solver, double seconds)
{
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, solver->comm);
    return seconds;
}

/* Upwind advection along the rows. It moves the ramp of field.h without rounding, and changes every
 * element, so a restart shows whether a way has saved the field as it was at the call. */
static inline void advance(struct solver *solver)
{
    const sion_box *box = &solver->box;
    sion_int64 last = box->count[2] - 1;
    for (sion_int64 row = 0; row < box->count[0] * box->count[1]; row++) {
        double *values = row_in_memory(box, solver->data, row);
        for (sion_int64 i = 0; i < last; i++)
            values[i] += COURANT * (values[i + 1] - values[i]);
        values[last] += COURANT;
    }
    solver->shift += COURANT;
    /* As with an exchange of halos, a rank that is held up holds up the others. */
    MPI_Barrier(solver->comm);
}

/* The steps alone are a cycle too, of a way that does nothing. They must run the same machine code:
 * two inlined copies of the loop can differ by a quarter in speed. */
__attribute__((noinline, unused)) static struct cycle
time_cycle(struct solver *solver, const struct way *way, int number, int steps)
{
    MPI_Barrier(solver->comm);
    double start = MPI_Wtime();
    if (way->save)
        way->save(solver, number);
    double saving = MPI_Wtime() - start, attending = 0;
    for (int step = 0; step < steps; step++) {
        advance(solver);
        if (way->attend) {
            double before = MPI_Wtime();
            way->attend();
            attending += MPI_Wtime() - before;
        }
    }
    struct cycle cycle = {.whole = slowest(solver, MPI_Wtime() - start)};
    cycle.standstill = slowest(solver, saving + attending);
    cycle.attending = slowest(solver, attending);
    return cycle;
}

static inline double time_steps_alone(struct solver *solver, int steps)
{
    return time_cycle(solver, &(struct way){0}, 0, steps).whole;
}

/* A run in a new folder. Returns the seconds of a cold restart from its last checkpoint. */
static inline double time_run(struct solver *solver, const struct way *way, int steps, int count,
                              struct cycle *cycles)
{
    double saved = 0, restart = 0;
    (void)snprintf(solver->folder, NAME_SIZE, "solver.XXXXXX");
    MUST(solver->rank != 0 || mkdtemp(solver->folder));
    MPI_Bcast(solver->folder, NAME_SIZE, MPI_CHAR, 0, solver->comm);
    if (way->open)
        way->open(solver);
    for (int number = 0; number < count; number++) {
        saved = solver->shift;
        cycles[number] = time_cycle(solver, way, number, steps);
    }
    if (way->close)
        way->close(solver);

    if (way->restore) {
        evict(solver);
        MPI_Barrier(solver->comm);
        double start = MPI_Wtime();
        way->restore(solver, count - 1);
        restart = slowest(solver, MPI_Wtime() - start);
        solver->shift = saved;
    }
    set_or_check(&solver->box, solver->data, solver->shift, false);
    MPI_Barrier(solver->comm);
    if (solver->rank == 0) {
        remove_tree(solver->folder);
        /* Or the next thing to be timed would pay for freeing the blocks. */
        int here = open(".", O_RDONLY);
        MUST(here >= 0 && !syncfs(here) && !close(here));
    }
    return restart;
}

static inline void print_times(const char *name, const double *seconds, int count)
{
    MUST(printf("%-14s", name) > 0);
    for (int i = 0; i < count; i++)
        MUST(printf(" %10.4f", seconds[i] * 1000) > 0);
    MUST(printf("\n") > 0);
}

/* `arguments` are EDGE, STEPS and CYCLES. Prints the lines that solver.c describes. */
static inline void time_solver(MPI_Comm comm, const struct way *way, char **arguments)
{
    struct solver solver = {.comm = comm};
    struct cycle first, cycles[WARM_CYCLES + MOST_CYCLES];
    double alone[4], standstill[MOST_CYCLES], attending[MOST_CYCLES], whole[MOST_CYCLES],
        lost[MOST_CYCLES];
    int steps = (int)strtol(arguments[1], NULL, 10), count = (int)strtol(arguments[2], NULL, 10);
    MUST(steps > 0 && count > 0 && count <= MOST_CYCLES);
    MPI_Comm_rank(comm, &solver.rank);
    solver.data = make_field(comm, 0, strtoll(arguments[0], NULL, 10), &solver.box);
    set_or_check(&solver.box, solver.data, 0, true);

    /* Before the way has left any mark on the process, and again at the end, as the machine's
     * speed drifts. */
    alone[0] = time_steps_alone(&solver, steps);
    alone[1] = time_steps_alone(&solver, steps);
    double first_restart = time_run(&solver, way, 1, 1, &first);
    double restart = time_run(&solver, way, steps, WARM_CYCLES + count, cycles);
    alone[2] = time_steps_alone(&solver, steps);
    alone[3] = time_steps_alone(&solver, steps);
    free(solver.data);
    if (solver.rank != 0)
        return;

    /* The median, as of the cycles: the mean of the middle two. */
    double least = alone[0], most = alone[0], sum = 0;
    for (int i = 0; i < 4; i++) {
        least = alone[i] < least ? alone[i] : least;
        most = alone[i] > most ? alone[i] : most;
        sum += alone[i];
    }
    double usual = (sum - least - most) / 2;
    for (int i = 0; i < count; i++) {
        struct cycle cycle = cycles[WARM_CYCLES + i];
        standstill[i] = cycle.standstill;
        attending[i] = cycle.attending;
        whole[i] = cycle.whole;
        lost[i] = cycle.whole - usual;
    }
    print_times("standstill", standstill, count);
    print_times("due", attending, count);
    print_times("cycle", whole, count);
    print_times("alone", alone, 4);
    print_times("lost", lost, count);
    print_times("first", &first.standstill, 1);
    if (way->restore) {
        print_times("restart", &restart, 1);
        print_times("first-restart", &first_restart, 1);
    }
}

#endif
