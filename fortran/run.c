/* What the module sion needs for its type(sion_series), beyond the routines of sion_f90. */
#include "buffer.h"
#include "passes.h"

/* `step` comes in as the highest that the program's variable can hold. */
void fsion_run_restore_(const int *series, fortran_describe *describe, sion_int64 *step,
                        int *result)
{
    sion_int64 highest = *step;
    *step = 0;
    *result = sion_series_restore(*series, make_passes, (void *)describe, step);
    if (*step <= highest)
        return;
    (void)refuse("step is a default integer, which cannot hold %lld", *step);
    *result = sion_series_restore(*series, NULL, NULL, NULL); /* so that all later calls fail too */
    *step = 0;
}

void fsion_run_step_(const int *series, const sion_int64 *step, const int *is_last, int *result)
{
    *result = sion_series_step(*series, *step, *is_last);
}

/* A weak reference pulls nothing out of an archive, so a serial program needs no MPI. Local.am
 * tells how an MPI program gets the routine. */
void fsion_series_open_mpi_(char *folder, char *mode, const int *comm, int *series,
                            size_t folder_length, size_t mode_length) __attribute__((weak));

void fsion_run_open_mpi_(char *folder, char *mode, const int *comm, int *series,
                         size_t folder_length, size_t mode_length)
{
    if (fsion_series_open_mpi_) {
        fsion_series_open_mpi_(folder, mode, comm, series, folder_length, mode_length);
        return;
    }
    (void)refuse("a communicator needs the libraries of sionconfig --mpi --f90 --libs");
    (void)report_refusal(-1);
    *series = -1;
}
