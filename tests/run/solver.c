/* A job with a fate for each of its starts, which it counts in the file "starts".
 *
 * usage: solver WORDS LAST FATE...
 *
 * It runs the series "run" up to step LAST, and prints the step that it goes on from. The last fate
 * serves for all further starts. A fate is "ok", "mismatch", "unclosed", or one of these with the
 * step after which it strikes, as in crash@5; 0 is before the open:
 *
 *   crash  SIGKILL      hang  it waits for ever      warn  SIGUSR1
 *   crawl  it makes the file "crawling", and from then on a step takes 20 ms */
#ifdef WITH_RANKS
#include <mpi.h>
#endif
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sion.h"

enum { CELLS = 1000 };

static const char *fate;
static int rank, ranks = 1;
static sion_int64 u[CELLS];

static void state(int sid, void *unused)
{
    sion_box box = {1, .shape = {CELLS}};
    (void)unused;
    sion_split(CELLS, ranks, rank, box.start, box.count);
    sion_field(sid, strcmp(fate, "mismatch") ? "u" : "v", SION_TYPE_INT64, &box, u);
}

static int count_start(void)
{
    FILE *file = rank ? NULL : fopen("starts", "a");
    int start = file && fputc('.', file) != EOF ? (int)ftell(file) : 0;
    if (file && fclose(file))
        abort();
#ifdef WITH_RANKS
    MPI_Bcast(&start, 1, MPI_INT, 0, MPI_COMM_WORLD);
#endif
    return start;
}

static bool strikes(const char *kind, sion_int64 step)
{
    char text[64];
    snprintf(text, sizeof text, "%s@%lld", kind, step);
    return !strcmp(fate, text);
}

static void meet_fate(sion_int64 step)
{
    static bool crawls;
    if (strikes("crash", step))
        raise(SIGKILL);
    if (strikes("warn", step))
        raise(SIGUSR1);
    while (strikes("hang", step))
        pause();
    if (strikes("crawl", step) && fclose(fopen("crawling", "w")))
        abort();
    if ((crawls |= strikes("crawl", step)))
        usleep(20000);
}

static int open_run(const char *words)
{
#ifdef WITH_RANKS
    return sion_series_open_mpi("run", words, MPI_COMM_WORLD);
#else
    return sion_series_open("run", words);
#endif
}

int main(int argc, char **argv)
{
#ifdef WITH_RANKS
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
#endif
    int start = count_start();
    sion_int64 step = 0, last = strtoll(argv[2], NULL, 10);
    fate = argv[2 + start < argc ? 2 + start : argc - 1];
    meet_fate(0);
    int run = open_run(argv[1]);
    if (sion_series_restore(run, state, NULL, &step) >= 0 && !rank)
        printf("from %lld\n", step);
    if (fflush(stdout) || *u != step)
        abort();
    while (step < last) {
        *u = ++step;
        for (int i = 1; i < CELLS; i++)
            u[i] = step;
        if (sion_series_step(run, step, step == last))
            break;
        meet_fate(step);
    }
    bool ok = !strcmp(fate, "unclosed") || sion_series_close(run);
#ifdef WITH_RANKS
    MPI_Finalize();
#endif
    return !ok;
}
