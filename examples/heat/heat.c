/* Heat spreads from a ring and a disc through a plate with cold edges. Each rank has a strip of
 * rows, and the history has the highest temperature of each step. Kill it, and start it again on
 * another number of ranks: it ends with the same bits.
 *
 *     mpicc heat.c ../job/job.c $(sionconfig --mpi --cflags) $(sionconfig --mpi --libs) -lm -o heat
 *     mpirun -n 4 ./heat plate 100 20 */
#include "../job/job.h"

#include <math.h>
#include <stdlib.h>

enum { ROWS = 101, COLUMNS = 151 };
static const double DIFFUSIVITY = 0.2; /* in cells^2 per step; stable up to 0.25 */

/* Rows 1 to count[0] are this rank's. The row before and the row after mirror the neighbours'. */
struct strip {
    sion_int64 start[2], count[2];
    double (*now)[COLUMNS], (*next)[COLUMNS];
    int above, below;
};

static struct strip make_strip(const struct job *job)
{
    struct strip strip = {.count[1] = COLUMNS};
    require(sion_split(ROWS, job->ranks, job->rank, &strip.start[0], &strip.count[0]));
    if (!strip.count[0])
        fprintf(stderr, "heat: %d ranks are more than the %d rows\n", job->ranks, ROWS);
    strip.now = calloc(strip.count[0] + 2, sizeof *strip.now);
    strip.next = calloc(strip.count[0] + 2, sizeof *strip.next);
    require(strip.count[0] && strip.now && strip.next);
    strip.above = job->rank > 0 ? job->rank - 1 : MPI_PROC_NULL;
    strip.below = job->rank < job->ranks - 1 ? job->rank + 1 : MPI_PROC_NULL;
    return strip;
}

static void heat_up(struct strip *strip)
{
    for (int i = 1; i <= strip->count[0]; i++)
        for (int x = 0; x < COLUMNS; x++) {
            double y = (double)(strip->start[0] + i - 1);
            bool in_ring = fabs(hypot(x - 55, y - 50) - 28) < 5;
            bool in_disc = hypot(x - 115, y - 35) < 10;
            strip->now[i][x] = in_ring || in_disc ? 100 : 0;
        }
}

static void shift_row(const double *sent, int to, double *received, int from)
{
    MPI_Sendrecv(sent, COLUMNS, MPI_DOUBLE, to, 0, received, COLUMNS, MPI_DOUBLE, from, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* Returns the strip's highest temperature. */
static double advance(struct strip *strip)
{
    double(*now)[COLUMNS] = strip->now, highest = 0;
    sion_int64 rows = strip->count[0];
    shift_row(now[1], strip->above, now[rows + 1], strip->below);
    shift_row(now[rows], strip->below, now[0], strip->above);

    for (int i = 1; i <= rows; i++)
        for (int x = 1; x < COLUMNS - 1; x++) {
            double around = now[i - 1][x] + now[i + 1][x] + now[i][x - 1] + now[i][x + 1];
            strip->next[i][x] = now[i][x] + DIFFUSIVITY * (around - 4 * now[i][x]);
            highest = fmax(highest, strip->next[i][x]);
        }
    strip->now = strip->next;
    strip->next = now;
    return highest;
}

static void save(struct job *job, const struct strip *strip)
{
    static const sion_int64 shape[] = {ROWS, COLUMNS};
    int sid = job_begin_checkpoint(job, strip->count[0] * (sion_int64)sizeof *strip->now);
    require(sion_array_write(sid, "temperature", SION_TYPE_FLOAT64, 2, shape, strip->start,
                             strip->count, strip->now[1]));
    job_commit_checkpoint(job, sid);
}

/* Each rank asks for the rows that it has now, whoever wrote them. */
static void restore(int sid, struct strip *strip)
{
    require(
        sion_array_read(sid, "temperature", strip->start, NULL, strip->count, NULL, strip->now[1]));
    require(sion_parclose(sid));
}

int main(int argc, char **argv)
{
    struct job job;
    int checkpoint = job_start(&job, argc, argv);
    struct strip strip = make_strip(&job);
    if (checkpoint >= 0)
        restore(checkpoint, &strip);
    else
        heat_up(&strip);

    while (job.step < job.last_step) {
        double mine = advance(&strip), highest = 0;
        MPI_Reduce(&mine, &highest, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
        job_log_step(&job, &highest, 1);
        if (job_checkpoint_is_due(&job))
            save(&job, &strip);
    }
    free(strip.now);
    free(strip.next);
    job_finish(&job);
    return EXIT_SUCCESS;
}
