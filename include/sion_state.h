/* A program's state, described once by a function that both saves and restores it. doc/state.md
 * shows how. What is stored is the arrays, lists and attributes of a series' checkpoint. */
#ifndef SION_SION_STATE_H
#define SION_SION_STATE_H

#include "sion_series.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The describing function. It names each part of the state with the calls below, and may use the
 * handle for any other call too. */
typedef void sion_describe(int sid, void *context);

/* Collective. Restores the newest sound checkpoint, and keeps the function for sion_series_step.
 * Returns 1, and only then sets *step; 0 if the program is to start afresh; or -1. */
int sion_series_restore(int series, sion_describe *describe, void *context, sion_int64 *step);

/* Collective, after each step. Saves if a checkpoint is due or the step is the last. Returns 0 to
 * go on; 1 if it has saved and the program is to stop; or -1. After a failure of either call,
 * sion_series_close returns 0. */
int sion_series_step(int series, sion_int64 step, int is_last);

/* The rest is for the describing function. An int result is 1 or 0, and need not be checked: a
 * failure fails the checkpoint or the restore.
 *
 * A save has done with a buffer when the call returns. A restore fills values and per-rank entries
 * at once, but fields and columns only when the function returns, or in sion_wait. */

/* One of this rank's boxes of a global array. With NULL for the box it does nothing. */
int sion_field(int sid, const char *name, int type, const sion_box *box, void *data);

/* At most 16 MiB that are the same on all ranks. The second only compares when it restores. */
int sion_value(int sid, const char *name, int type, sion_int64 count, void *data);
int sion_expect(int sid, const char *name, int type, sion_int64 count, const void *data);

/* This rank's own data, which can be restored only on as many ranks. */
int sion_per_rank(int sid, const char *name, int type, sion_int64 count, void *data);

/* Collective: fills the fields and columns that have been named so far. */
int sion_wait(int sid);

int sion_restoring(int sid);

/* Whether an entry, a set, SET/COLUMN or ARRAY/MEMBER can be restored; 1 while saving. */
int sion_has(int sid, const char *name);

/* Fails the checkpoint or the restore, on all ranks; the function may then return at once. Unlike
 * after sion_reject, no older checkpoint is tried. */
int sion_abandon(int sid, const char *reason);

/* A set of rows, such as the nodes of a mesh or particles. Both calls are collective.
 *
 * By id, the first `owned` rows are saved. A restore fills all `rows`, whoever has saved them. */
int sion_rows_by_id(int sid, const char *set, sion_int64 owned, sion_int64 rows,
                    const sion_int64 *ids);

/* Sets the rank of each row, from its `width` values. A restore calls it for some rows at a time,
 * on any rank, so it must not communicate. */
typedef void sion_owner(sion_int64 rows, const void *values, int *ranks, void *context);

/* By owner, all `rows` are saved. A restore gives each row to the rank that `owner` names from one
 * column, or with NULL shares them out evenly. Returns this rank's number of rows, or -1. */
sion_int64 sion_rows_by_owner(int sid, const char *set, sion_int64 rows, const char *column,
                              int type, int width, sion_owner *owner, void *context);

/* `width` elements for each row. The rows lie `stride` bytes apart; 0 means packed. */
int sion_column(int sid, const char *set, const char *column, int type, int width, void *first,
                size_t stride);

/* A column whose row i has the elements from offsets[i] up to offsets[i + 1]. The first call is
 * collective, and in a restore fills in the offsets. It returns the last of them, or -1. */
sion_int64 sion_ragged_offsets(int sid, const char *set, const char *column, sion_int64 *offsets);
int sion_ragged_column(int sid, const char *set, const char *column, int type,
                       const sion_int64 *offsets, void *data);

#ifdef __cplusplus
}
#endif

#endif
