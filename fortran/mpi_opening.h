/* The MPI and the hybrid open take the same arguments, in Fortran as in C. */
#ifndef SION_FORTRAN_MPI_OPENING_H
#define SION_FORTRAN_MPI_OPENING_H

#include "communicator.h"
#include "opening.h"

/* Defines `routine` on the C call `paropen`. `to_comm` turns a Fortran handle into MPI_Comm. */
#define DEFINE_PAROPEN(routine, paropen, to_comm)                                                  \
    void routine(char *fname, char *file_mode, int *nfiles, const fortran_handle *fgcomm,          \
                 const fortran_handle *flcomm, sion_int64 *chunksize, int *fsblksize,              \
                 int *globalrank, char *newfname, int *sid, size_t fname_length,                   \
                 size_t mode_length, size_t newfname_length)                                       \
    {                                                                                              \
        struct opening open = _sion_opening_begin((struct open_arguments){                         \
            .name = {fname, fname_length},                                                         \
            .mode = {file_mode, mode_length},                                                      \
            .newfname = {newfname, newfname_length},                                               \
            .nfiles = nfiles,                                                                      \
            .chunksize = chunksize,                                                                \
            .fsblksize = fsblksize,                                                                \
            .globalrank = globalrank,                                                              \
        });                                                                                        \
        MPI_Comm local = files_follow_communicator(&open) ? to_comm(*flcomm) : MPI_COMM_NULL;      \
        *sid = paropen(open.name, open.mode, &open.nfiles, to_comm(*fgcomm), &local,               \
                       &open.chunksize, &open.fsblksize, &open.globalrank, NULL, &open.newfname);  \
        _sion_opening_end(&open, *sid);                                                            \
    }

#endif
