/* The public open and close of the hybrid interface: a team of threads on top of MPI's. */
#include <omp.h>

#include "mpi/team.h"
#include "openmp/team.h"
#include "sion_ompi.h"

int sion_paropen_ompi(const char *fname, const char *file_mode, int *numFiles, MPI_Comm gComm,
                      const MPI_Comm *lComm, sion_int64 *chunksize, sion_int32 *fsblksize,
                      int *globalrank, FILE **fileptr, char **newfname)
{
    struct paropen open = {fname,      file_mode, chunksize, fsblksize,
                           globalrank, fileptr,   newfname,  .files = numFiles};
    struct mpi_team ranks = {0};
    struct thread_team team;
    int err = omp_get_thread_num() ? 0 : mpi_team_init(&ranks, gComm);
    err = thread_team_init(&team, &ranks.team, err);
    if (err)
        return parallel_report(NULL, fname, SION_ID_NOT_VALID);

    err = mpi_placing((struct mpi_team *)thread_team_processes(&team), lComm, &open);
    open.claim.slot *= team.team.threads;
    return parallel_open(&team.team, &open, err);
}

int sion_parclose_ompi(int sid)
{
    return parallel_close(sid, thread_team_check, SION_NOT_SUCCESS, SION_ID_NOT_VALID);
}
