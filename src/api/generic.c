/* The generic interface: sets of callbacks, and the opens that use one. */
#include "sion_generic.h"

#include "api/call.h"
#include "api/parallel.h"
#include "team/callbacks.h"

enum { MAY_NOT_COLLECT = 51 }; /* an answer of the get_capability callback */

/* Under the process's lock. */
static struct api {
    bool live;
    struct callbacks call;
} * apis;
static size_t napis, api_room;

static struct callbacks *find_api(int aid)
{
    return aid >= 0 && (size_t)aid < napis && apis[aid].live ? &apis[aid].call : NULL;
}

static int no_api(int aid)
{
    return refuse("%d is not the id of a set of callbacks", aid);
}

static int status(int err, int success, int failure)
{
    return err ? call_report(NULL, NULL, failure, false) : success;
}

int sion_generic_create_api(char *name)
{
    if (!name)
        return status(refuse("the name of the callbacks is NULL"), 0, SION_ID_NOT_VALID);
    process_lock();
    size_t aid = 0;
    while (aid < napis && apis[aid].live)
        aid++;
    int err = grow(&apis, &api_room, aid + 1, sizeof *apis);
    if (!err) {
        apis[aid] = (struct api){.live = true};
        napis += aid == napis;
    }
    process_unlock();
    return status(err, (int)aid, SION_ID_NOT_VALID);
}

int sion_generic_free_api(int aid)
{
    process_lock();
    int err = find_api(aid) ? 0 : no_api(aid);
    if (!err)
        apis[aid].live = false;
    while (napis && !apis[napis - 1].live)
        napis--;
    if (!napis) {
        free(apis);
        apis = NULL;
        api_room = 0;
    }
    process_unlock();
    return status(err, SION_SUCCESS, SION_NOT_SUCCESS);
}

#define DEFINE_REGISTRATION(field, success, failure)                                               \
    int sion_generic_register_##field##_cb(int aid, __typeof__(apis->call.field) callback)         \
    {                                                                                              \
        process_lock();                                                                            \
        struct callbacks *call = find_api(aid);                                                    \
        int err = call ? 0 : no_api(aid);                                                          \
        if (!err && call->field)                                                                   \
            err = refuse("the " #field " callback is already registered");                         \
        if (!err)                                                                                  \
            call->field = callback;                                                                \
        process_unlock();                                                                          \
        return status(err, success, failure);                                                      \
    }

DEFINE_REGISTRATION(create_local_commgroup, 1, 0)
DEFINE_REGISTRATION(free_local_commgroup, 1, 0)
DEFINE_REGISTRATION(barrier, 1, 0)
DEFINE_REGISTRATION(bcastr, 1, 0)
DEFINE_REGISTRATION(gatherr, 1, 0)
DEFINE_REGISTRATION(scatterr, 1, 0)
DEFINE_REGISTRATION(gathervr, 1, 0)
DEFINE_REGISTRATION(scattervr, 1, 0)
DEFINE_REGISTRATION(get_multi_filename, 0, -1)
DEFINE_REGISTRATION(get_capability, 1, 0)
DEFINE_REGISTRATION(gather_and_execute, 1, 0)
DEFINE_REGISTRATION(execute_and_scatter, 1, 0)

static int make_team(struct callback_team *team, int aid, void *group, int rank, int size,
                     bool *writing)
{
    process_lock();
    const struct callbacks *found = find_api(aid);
    struct callbacks call = found ? *found : (struct callbacks){0};
    process_unlock();
    if (!found)
        return no_api(aid);
    if (!call.create_local_commgroup || !call.free_local_commgroup || !call.barrier ||
        !call.bcastr || !call.gatherr || !call.scatterr || !call.gathervr || !call.scattervr)
        return refuse("one of the eight required callbacks is not registered");
    if (rank < 0 || rank >= size)
        return refuse("there is no rank %d in a group of %d", rank, size);
    return callback_team_init(team, &call, group, rank, size, writing);
}

static int read_position(const struct paropen *open, const int *slot, const int *slots,
                         struct position *at)
{
    if (!open->files || !open->file || !slot || !slots)
        return refuse("numfiles, filenumber, lrank or lsize is NULL");
    *at = (struct position){*open->file, *open->files, *slot, *slots};
    if (at->file < 0 || at->file >= at->files || at->slot < 0 || at->slot >= at->slots)
        return refuse("there is no rank %d of %d in file %d of %d", at->slot, at->slots, at->file,
                      at->files);
    return 0;
}

/* Writers make their local groups first, because packing asks about them. */
static int place_writer(struct callback_team *team, struct paropen *open, struct position at)
{
    int err = team->team.ops->join(&team->team, at);
    open->claim = (struct claim){.file = at.file, .slot = at.slot, .slots = at.slots};
    if (!err && !open->cannot_pack && team->call.get_capability(team->local) == MAY_NOT_COLLECT)
        open->claim.role = SENDS;
    return err;
}

int sion_generic_paropen(int aid, const char *fname, const char *file_mode, sion_int64 *chunksize,
                         sion_int32 *fsblksize, void *gcommgroup, int grank, int gsize,
                         int *filenumber, int *numfiles, const int *lrank, const int *lsize,
                         FILE **fileptr, char **newfname)
{
    struct paropen open = {fname,   file_mode, chunksize, fsblksize,  NULL,
                           fileptr, newfname,  numfiles,  filenumber, .placing = AS_GIVEN};
    struct callback_team team;
    bool writing = mode_writes(file_mode);
    int err = make_team(&team, aid, gcommgroup, grank, gsize, &writing);
    if (err)
        return parallel_report(NULL, fname, SION_ID_NOT_VALID);
    open.namer = team.call.get_multi_filename;
    open.cannot_pack = !callbacks_can_pack(&team.call);

    struct position at = {0};
    if (writing != mode_writes(file_mode))
        err = refuse("task %d opens with another mode than task 0", grank);
    if (!err && writing)
        err = read_position(&open, lrank, lsize, &at);
    if (writing && !(err = team_agree(&team.team, err)))
        err = place_writer(&team, &open, at);
    open.joins_file = !writing;
    return parallel_open(&team.team, &open, err);
}

int sion_generic_paropen_mapped(int aid, char *fname, const char *file_mode, int *numFiles,
                                void *gcommgroup, int grank, int gsize, int *nlocaltasks,
                                int **globalranks, sion_int64 **chunksizes, int **mapping_filenrs,
                                int **mapping_lranks, sion_int32 *fsblksize, FILE **fileptr)
{
    struct mapped_open open = {
        fname,           file_mode,      numFiles,  nlocaltasks, globalranks, chunksizes,
        mapping_filenrs, mapping_lranks, fsblksize, fileptr,     NULL};
    struct callback_team team;
    int err = make_team(&team, aid, gcommgroup, grank, gsize, &(bool){false});
    if (err)
        return parallel_report(NULL, fname, SION_ID_NOT_VALID);
    open.namer = team.call.get_multi_filename;
    return mapped_open(&team.team, &open);
}
