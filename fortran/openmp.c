/* Fortran's OpenMP open and close. */
#include "opening.h"
#include "sion_omp.h"

void fsion_paropen_omp_(char *fname, char *file_mode, sion_int64 *chunksize, int *fsblksize,
                        int *globalrank, char *newfname, int *sid, size_t fname_length,
                        size_t mode_length, size_t newfname_length)
{
    struct opening open = _sion_opening_begin((struct open_arguments){
        .name = {fname, fname_length},
        .mode = {file_mode, mode_length},
        .newfname = {newfname, newfname_length},
        .chunksize = chunksize,
        .fsblksize = fsblksize,
        .globalrank = globalrank,
    });
    *sid = sion_paropen_omp(open.name, open.mode, &open.chunksize, &open.fsblksize,
                            &open.globalrank, NULL, &open.newfname);
    _sion_opening_end(&open, *sid);
}

void fsion_parclose_omp_(const int *sid, int *ierr)
{
    *ierr = sion_parclose_omp(*sid) == SION_SUCCESS;
}
