/* The time of a small commit in a series that keeps many checkpoints, against one that keeps two.
 *
 * usage: commits KEPT
 *
 * The series take turns, so that all meet the same state of the disk. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <sion_series.h>

enum { TIMED = 500, SERIES = 4 };

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* Gives the time that it took. */
static double commit(int series, sion_int64 step)
{
    static const double values[128];
    double start = now();
    int sid = sion_series_begin(series, step);
    sion_list_write(sid, "values", SION_TYPE_FLOAT64, 128, values);
    if (!sion_series_end(series, sid))
        exit(EXIT_FAILURE);
    return now() - start;
}

int main(int argc, char **argv)
{
    long kept = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    char words[SERIES][32] = {"keep=2", "keep=all", "milestone=1"};
    int series[SERIES];
    double seconds[SERIES] = {0};
    if (kept < 1)
        return EXIT_FAILURE;
    (void)snprintf(words[SERIES - 1], sizeof *words, "keep=%ld", kept);
    for (int i = 0; i < SERIES; i++) {
        series[i] = sion_series_open(words[i], words[i]);
        for (long step = 0; step < (i ? kept : 2); step++)
            commit(series[i], step);
    }
    for (long step = kept; step < kept + TIMED; step++)
        for (int i = 0; i < SERIES; i++)
            seconds[i] += commit(series[i], step);
    for (int i = 0; i < SERIES; i++) {
        printf("a commit beside %ld with %s: %.0f us, %.2f times the first\n", i ? kept : 2,
               words[i], seconds[i] / TIMED * 1e6, seconds[i] / *seconds);
        if (!sion_series_close(series[i]))
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
