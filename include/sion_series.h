/* A series of numbered checkpoints in a folder: when to write one, which to keep, and which to
 * restart from. doc/series.md shows the loop and lists the words of the mode.
 *
 * All calls are collective, and have the same result on all ranks. sion_series_open_mpi and the
 * calls for servers are declared with the macro SION_MPI, or if mpi.h was included first. */
#ifndef SION_SION_SERIES_H
#define SION_SION_SERIES_H

#include "sion_array.h"

#if defined(SION_MPI) || defined(MPI_VERSION)
#include "sion_mpi.h"
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define SION_SERIES_EMPTY (-2)

#define SION_DUE_NOT 0
#define SION_DUE_NOW 1
#define SION_DUE_LAST 2 /* the job is about to end */

/* For one process. Creates the folder if need be. Returns the number of the series, which is never
 * that of a handle, or -1. */
int sion_series_open(const char *folder, const char *mode);

/* Opens the newest checkpoint for reading, and in each further call the one before. Returns a
 * handle, and only then sets *step; SION_SERIES_EMPTY if the program is to start afresh; or -1 if
 * no usable checkpoint is left, or if the last has failed for another reason than damage. */
int sion_series_restart(int series, sion_int64 *step);

/* Whether it is time for a checkpoint: SION_DUE_NOT, SION_DUE_NOW, SION_DUE_LAST, or -1. So that
 * ranks need not wait for each other, the answer may come one call late. The first call takes the
 * run for this job. If that is refused, a checkpoint is due, and its begin gives the cause. */
int sion_series_due(int series);

/* Opens the checkpoint of this step for writing. Returns a handle, or -1. */
int sion_series_begin(int series, sion_int64 step);

/* Closes a handle of the series. Returns 1 if the checkpoint has been committed, or was read
 * without a failure on any rank; else 0. After a commit it removes the checkpoints that are not
 * kept. With the word background, 1 means that all ranks have their snapshot; if the commit fails
 * later, so does the next begin or the close. */
int sion_series_end(int series, int sid);

/* Waits for what is in the background, and gives up the run. Returns 1, or 0 on failure. */
int sion_series_close(int series);

#ifdef __cplusplus
}
#endif

#endif
