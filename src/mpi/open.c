/* The public opens and closes of the MPI interface. */
#include "mpi/team.h"

#include "sion_generic.h"
#include "sion_mpi.h"

static int open_on(MPI_Comm global, const MPI_Comm *local, struct paropen *open)
{
    struct mpi_team team;
    int err = mpi_team_init(&team, global);
    if (err)
        return parallel_report(NULL, open->name, SION_ID_NOT_VALID);
    open->can_regroup = true;
    return parallel_open(&team.team, open, mpi_placing(&team, local, open));
}

int sion_paropen_mpi(const char *fname, const char *file_mode, int *numFiles, MPI_Comm gComm,
                     const MPI_Comm *lComm, sion_int64 *chunksize, sion_int32 *fsblksize,
                     int *globalrank, FILE **fileptr, char **newfname)
{
    struct paropen open = {fname,      file_mode, chunksize, fsblksize,
                           globalrank, fileptr,   newfname,  .files = numFiles};
    return open_on(gComm, lComm, &open);
}

int sion_paropen_multi_mpi(char *fname, const char *file_mode, int *numFiles, MPI_Comm gComm,
                           MPI_Comm *lComm, sion_int64 *chunksize, sion_int32 *fsblksize,
                           int *globalrank, FILE **fileptr, char *newfname)
{
    (void)newfname;
    return sion_paropen_mpi(fname, file_mode, numFiles, gComm, lComm, chunksize, fsblksize,
                            globalrank, fileptr, NULL);
}

int sion_paropen_comms_mpi(char *fname, const char *file_mode, int *numFiles, MPI_Comm gComm,
                           MPI_Comm lComm, sion_int64 *chunksize, sion_int32 *fsblksize,
                           int *globalrank, FILE **fileptr, char *newfname)
{
    if (numFiles)
        *numFiles = 0;
    return sion_paropen_multi_mpi(fname, file_mode, numFiles, gComm, &lComm, chunksize, fsblksize,
                                  globalrank, fileptr, newfname);
}

int sion_parclose_mpi(int sid)
{
    return sion_generic_parclose(sid);
}

int sion_parreinit_mpi(int sid, sion_int64 chunksize)
{
    return sion_generic_parreinit(sid, chunksize);
}

int sion_paropen_mapped_mpi(char *fname, const char *file_mode, int *numFiles, MPI_Comm gComm,
                            int *nlocaltasks, int **globalranks, sion_int64 **chunksizes,
                            int **mapping_filenrs, int **mapping_lranks, sion_int32 *fsblksize,
                            FILE **fileptr)
{
    struct mapped_open open = {
        fname,           file_mode,      numFiles,  nlocaltasks, globalranks, chunksizes,
        mapping_filenrs, mapping_lranks, fsblksize, fileptr,     NULL};
    struct mpi_team team;
    int err = mpi_team_init(&team, gComm);
    return err ? parallel_report(NULL, fname, SION_ID_NOT_VALID) : mapped_open(&team.team, &open);
}

int sion_parclose_mapped_mpi(int sid)
{
    return sion_generic_parclose_mapped(sid);
}

int sion_paropen_any_mpi(const char *fname, const char *mode, MPI_Comm comm)
{
    struct mpi_team team;
    int err = mpi_team_init(&team, comm);
    return err ? parallel_report(NULL, fname, SION_ID_NOT_VALID)
               : any_ranks_open(&team.team, fname, mode);
}

int sion_series_open_mpi(const char *folder, const char *mode, MPI_Comm comm)
{
    struct mpi_team team;
    int err = mpi_check_running();
    if (!err && !(err = mpi_wait_at_finalize()))
        err = mpi_team_init(&team, comm);
    return err ? parallel_report(NULL, folder, SION_ID_NOT_VALID)
               : team_series_open(&team.team, folder, mode);
}

struct _sion_file_check_par_args_mpi_struct {
    MPI_Comm global, local;
    int files;
    char mode[];
};

sion_file_check_par_args_mpi *sion_file_check_par_args_init_mpi(const char *file_mode,
                                                                MPI_Comm gComm, int numfiles,
                                                                MPI_Comm lComm)
{
    size_t size = file_mode ? strlen(file_mode) + 1 : 0;
    sion_file_check_par_args_mpi *args = NULL;
    int err = size ? allocate(&args, 1, sizeof *args + size) : refuse("the mode is NULL");
    if (err) {
        (void)parallel_report(NULL, NULL, SION_NOT_SUCCESS);
        return NULL;
    }
    *args = (sion_file_check_par_args_mpi){gComm, lComm, numfiles};
    memcpy(args->mode, file_mode, size);
    return args;
}

int sion_file_check_par_cb_mpi(char *fname, void *args)
{
    const sion_file_check_par_args_mpi *check = args;
    if (!check)
        return SION_NOT_SUCCESS;
    sion_int64 chunksize = 0;
    sion_int32 fsblksize = -1;
    int files = check->files, rank = 0;
    struct paropen open = {fname, check->mode,     &chunksize,   &fsblksize,
                           &rank, .files = &files, .quiet = true};
    int sid = open_on(check->global, &check->local, &open);
    return sid >= 0 && sion_parclose_mpi(sid) == SION_SUCCESS;
}

int sion_file_check_par_args_free_mpi(sion_file_check_par_args_mpi *args)
{
    free(args);
    return SION_SUCCESS;
}
