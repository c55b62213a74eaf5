/* The serial opens and close: a team of one, claiming all streams or one. */
#include "sion_serial.h"

#include "api/call.h"
#include "api/outputs.h"

static int claim_new_streams(struct request *request, const int *ntasks, sion_int64 *const *sizes,
                             int *const *labels)
{
    if (!ntasks || !sizes || !*sizes || !labels || !*labels)
        return refuse("writing needs ntasks, chunksizes and globalranks, but one is NULL");
    if (*ntasks < 1 || *ntasks > MAX_TASKS)
        return refuse("a container has 1 to %d tasks, not %d", MAX_TASKS, *ntasks);
    int err = ALLOCATE(request->claims, *ntasks);
    if (err)
        return err;
    request->nclaims = *ntasks;
    for (int task = 0; task < *ntasks; task++)
        request->claims[task] =
            (struct claim){.task = task, .label = (*labels)[task], .request = (*sizes)[task]};
    return 0;
}

int sion_open(char *fname, const char *file_mode, int *ntasks, int *nfiles, sion_int64 **chunksizes,
              sion_int32 *fsblksize, int **globalranks, FILE **fileptr)
{
    struct request request = {.kind = SERIAL, .name = fname, .mode = file_mode};
    struct outputs outputs = {0};
    bool writes = mode_writes(file_mode);
    int err = 0;
    if (writes) {
        request.files = nfiles && *nfiles > 1 ? *nfiles : 1;
        request.fsblksize = fsblksize ? *fsblksize : SION_AUTOMATIC;
        err = claim_new_streams(&request, ntasks, chunksizes, globalranks);
    } else {
        request.wants = ALL_STREAMS;
        outputs = (struct outputs){.capacities = chunksizes, .labels = globalranks};
    }

    struct team team = solo_team();
    outputs.fileptr = fileptr;
    const struct container *container = open_with_outputs(&team, &request, err, &outputs);
    free(request.claims);
    if (!container)
        return SION_ID_NOT_VALID;
    give_int(ntasks, container->nstreams);
    give_int(fsblksize, container->files->fsblksize);
    if (container->overview.exists)
        give_int(nfiles, container->overview.files);
    return container->sid;
}

int sion_open_rank(char *fname, const char *file_mode, sion_int64 *chunksize, sion_int32 *fsblksize,
                   int *rank, FILE **fileptr)
{
    struct claim claim = {.task = rank ? *rank : 0};
    struct request request = {
        .kind = ONE_RANK, .name = fname, .mode = file_mode, .claims = &claim, .nclaims = 1};
    struct team team = solo_team();
    const struct container *container = open_with_outputs(
        &team, &request, rank ? 0 : refuse("rank is NULL"), &(struct outputs){.fileptr = fileptr});
    if (!container)
        return SION_ID_NOT_VALID;
    if (chunksize)
        *chunksize = container->current->capacity;
    give_int(fsblksize, container->files->fsblksize);
    return container->sid;
}

int sion_close(int sid)
{
    struct container *container;
    int err = call_begin(sid, ANY_HANDLE, &container);
    if (container && (container->kind == SERIAL || container->kind == ONE_RANK))
        return call_close(container, err, SION_NOT_SUCCESS);
    return call_status(
        container,
        first_error(
            err,
            refuse("a parallel handle needs its own close, and that of a series sion_series_end")));
}

int _sion_close_sid(int sid)
{
    return sion_close(sid);
}
