/* An open series, as the edge has it. */
#ifndef API_SERIES_H
#define API_SERIES_H

#include "series/series.h"
#include "sion_state.h"

struct open_series {
    struct series series;
    struct team *team; /* the series may use a proxy of it */
    int number, forks;
    struct open_series *next;

    /* For sion_series_restore and sion_series_step. */
    sion_describe *describe;
    void *context;
    struct buffer checked_ids;
    bool restore_has_failed, step_has_failed, has_saved_last;
    bool has_warned_of_steps;
};

/* NULL if no series has that number. */
struct open_series *series_numbered(int number);

/* Start a collective call. The second is for one that waits for the other ranks. */
int series_find(int number, enum call call, struct open_series **it);
int series_enter(int number, enum call call, struct open_series **it);

/* Reports the pending error, and gives `failure`. `it` may be NULL. */
int series_report(const struct open_series *it, int failure);

#endif
