/* Fortran's serial opens and their close. */
#include "externals.h"
#include "opening.h"
#include "sion_serial.h"

void fsion_open_(char *fname, char *file_mode, int *ntasks, int *nfiles, sion_int64 *chunksizes,
                 int *fsblksize, int *globalranks, int *sid, size_t fname_length,
                 size_t mode_length)
{
    struct opening open = _sion_opening_begin((struct open_arguments){
        .name = {fname, fname_length},
        .mode = {file_mode, mode_length},
        .ntasks = ntasks,
        .nfiles = nfiles,
        .fsblksize = fsblksize,
    });
    /* A reader does not know ntasks yet, and passes scalars for the two arrays. */
    *sid = sion_open(open.name, open.mode, &open.ntasks, &open.nfiles,
                     open.writes ? &chunksizes : NULL, &open.fsblksize,
                     open.writes ? &globalranks : NULL, NULL);
    _sion_opening_end(&open, *sid);
}

void fsion_open_rank_(char *fname, char *file_mode, sion_int64 *chunksize, int *fsblksize,
                      const int *rank, int *sid, size_t fname_length, size_t mode_length)
{
    struct opening open = _sion_opening_begin((struct open_arguments){
        .name = {fname, fname_length},
        .mode = {file_mode, mode_length},
        .chunksize = chunksize,
        .fsblksize = fsblksize,
    });
    int stream = *rank;
    *sid = sion_open_rank(open.name, open.mode, &open.chunksize, &open.fsblksize, &stream, NULL);
    _sion_opening_end(&open, *sid);
}

void fsion_close_(const int *sid, int *ierr)
{
    *ierr = sion_close(*sid) == SION_SUCCESS;
}
