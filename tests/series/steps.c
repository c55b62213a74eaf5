/* Each checkpoint has the array u, in which element i is 100 times the step plus i. */
#include "steps.h"

#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sion.h"
#include "sion_series.h"

enum { ELEMENTS = 12 };

static sion_int64 element(const sion_box *box, sion_int64 step, int i)
{
    return 100 * step + box->start[0] + i;
}

/* Gives what the last sion_series_restart has given. */
static int restore(int series, const sion_box *box, sion_int64 *step)
{
    sion_int64 u[ELEMENTS] = {0};
    int sid;
    while ((sid = sion_series_restart(series, step)) >= 0) {
        sion_coll_box_read(sid, "u", SION_TYPE_INT64, box, u);
        if (sion_series_end(series, sid))
            break;
    }
    for (int i = 0; sid >= 0 && i < box->count[0]; i++)
        if (u[i] != element(box, *step, i))
            errx(EXIT_FAILURE, "step %lld has been restored with other values", *step);
    return sid;
}

static int save(int series, const sion_box *box, sion_int64 step)
{
    sion_int64 u[ELEMENTS];
    for (int i = 0; i < box->count[0]; i++)
        u[i] = element(box, step, i);
    int sid = sion_series_begin(series, step);
    sion_box_write(sid, "u", SION_TYPE_INT64, box, u);
    return sion_series_end(series, sid);
}

static void report(int sid, sion_int64 step)
{
    if (sid >= 0)
        printf("step %lld\n", step);
    else
        puts(sid == SION_SERIES_EMPTY ? "empty" : "refused");
    if (fflush(stdout))
        err(EXIT_FAILURE, "cannot print");
}

static bool wait_for_end_of_input(void)
{
    if (puts("waiting") < 0 || fflush(stdout))
        return false;
    while (getchar() != EOF)
        ;
    return !ferror(stdin);
}

int run_steps(int series, int rank, int ranks, char **steps)
{
    int first = ELEMENTS * rank / ranks, end = ELEMENTS * (rank + 1) / ranks;
    sion_box box = {.ndims = 1, .shape = {ELEMENTS}, .start = {first}, .count = {end - first}};
    sion_int64 step = 0;
    int sid = series < 0 ? -1 : restore(series, &box, &step), ok = sid != -1;
    if (rank == 0)
        report(sid, step);
    for (; ok && *steps; steps++) {
        if (!strcmp(*steps, "die"))
            _Exit(EXIT_SUCCESS);
        ok = !strcmp(*steps, "wait") ? wait_for_end_of_input()
                                     : save(series, &box, strtoll(*steps, NULL, 10));
    }
    return series >= 0 && sion_series_close(series) && ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
