/* Fortran's calls for a series of checkpoints. The MPI open is in mpi.c. */
#include "opening.h"
#include "sion_series.h"

void fsion_series_open_(char *folder, char *mode, int *series, size_t folder_length,
                        size_t mode_length)
{
    struct opening open = _sion_opening_begin((struct open_arguments){
        .name = {folder, folder_length},
        .mode = {mode, mode_length},
    });
    *series = sion_series_open(open.name, open.mode);
    _sion_opening_end(&open, *series);
}

void fsion_series_restart_(const int *series, sion_int64 *step, int *sid)
{
    *sid = sion_series_restart(*series, step);
}

void fsion_series_due_(const int *series, int *due)
{
    *due = sion_series_due(*series);
}

void fsion_series_begin_(const int *series, const sion_int64 *step, int *sid)
{
    *sid = sion_series_begin(*series, *step);
}

void fsion_series_end_(const int *series, const int *sid, int *ierr)
{
    *ierr = sion_series_end(*series, *sid);
}

void fsion_series_close_(const int *series, int *ierr)
{
    *ierr = sion_series_close(*series);
}
