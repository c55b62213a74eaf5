/* The public open and close of the OpenMP interface. */
#include "openmp/team.h"

#include "api/parallel.h"
#include "sion_omp.h"

int sion_paropen_omp(const char *fname, const char *file_mode, sion_int64 *chunksize,
                     sion_int32 *fsblksize, int *globalrank, FILE **fileptr, char **newfname)
{
    int files = 1;
    struct paropen open = {fname,   file_mode, chunksize,       fsblksize,          globalrank,
                           fileptr, newfname,  .files = &files, .placing = BY_COUNT};
    struct team process = solo_team();
    struct thread_team team;
    int err = thread_team_init(&team, &process, 0);
    return err ? parallel_report(NULL, fname, SION_ID_NOT_VALID)
               : parallel_open(&team.team, &open, 0);
}

int sion_parclose_omp(int sid)
{
    return parallel_close(sid, thread_team_check, SION_NOT_SUCCESS, SION_NOT_SUCCESS);
}
