/* From the arguments of a collective open to claims, and from the container back to them. */
#include "api/parallel.h"

#include "api/call.h"
#include "api/io_info.h"
#include "api/outputs.h"
#include "sion_generic.h"

int parallel_report(const struct team *team, const char *name, int failure)
{
    return call_report(team, name, failure, false);
}

/* A reader learns only from the container which tasks share its file. */
static int join_file(struct container *container)
{
    struct team *team = container->team;
    const struct file *file = container->files;
    return team->ops->join(team, (struct position){file->number, container->overview.files,
                                                   container->current->slot - file->placeholders,
                                                   file->slots - file->placeholders});
}

static void give_outputs(const struct container *container, const struct paropen *open)
{
    if (container->mode.reads && open->chunksize)
        *open->chunksize = container->current->capacity;
    give_int(open->fsblksize, container->files->fsblksize);
    give_int(open->rank, container->team->rank);
    give_int(open->files, container->overview.files);
    give_int(open->file, container->files->number);
    if (open->fileptr)
        *open->fileptr = container->channel->exported.file;
}

struct preparation {
    const struct paropen *open;
    char *name;
};

static int prepare_parallel(struct container *container, void *context)
{
    struct preparation *it = context;
    const struct paropen *open = it->open;
    free(it->name);
    it->name = NULL;
    int err = open->joins_file ? join_file(container) : 0;
    if (!err && container->mode.writes && container->mode.buddy)
        err = name_buddy_files(container);
    if (!err && open->newfname)
        err = print_new(&it->name, "%s", container->files->name);
    /* A program that restarts from buddy copies by its own choice gets no FILE. */
    if (!err && (container->mode.writes || !mode_has_buddy(open->mode)))
        err = export_if_asked(container, open->fileptr);
    return err;
}

int parallel_open(struct team *team, const struct paropen *open, int err)
{
    struct claim claim = open->claim;
    claim.task = claim.label = team->rank;
    if (team->rank % team->threads)
        claim.role = SENDS;
    struct request request = {.kind = PARALLEL,
                              .name = open->name,
                              .mode = open->mode,
                              .claims = &claim,
                              .nclaims = 1,
                              .placing = open->placing,
                              .can_regroup = open->can_regroup,
                              .cannot_pack = open->cannot_pack,
                              .namer = open->namer,
                              .quiet = open->quiet};
    if (!err && (!open->chunksize || !open->fsblksize))
        err = refuse("chunksize or fsblksize is NULL");
    if (!err && mode_writes(open->mode)) {
        claim.request = *open->chunksize;
        request.files = *open->files;
        request.fsblksize = *open->fsblksize;
    }

    struct preparation prepared = {open, NULL};
    request.prepare = prepare_parallel;
    request.context = &prepared;
    request.prepares_together = open->joins_file;
    const struct container *container = call_open(team, &request, err);
    if (container)
        give_outputs(container, open);
    if (container && open->newfname)
        *open->newfname = prepared.name;
    else
        free(prepared.name);
    return container ? container->sid : SION_ID_NOT_VALID;
}

int any_ranks_open(struct team *team, const char *name, const char *mode)
{
    struct request request = {.name = name, .mode = mode};
    struct claim claim;
    request_any_ranks(&request, team, &claim);
    const struct container *container = call_open(team, &request, 0);
    return container ? container->sid : SION_ID_NOT_VALID;
}

static bool is_array(int *const *array)
{
    return array && *array;
}

static int claim_mapped(const struct mapped_open *open, bool writes, struct request *request)
{
    if (!open->count)
        return refuse("nlocaltasks is NULL");
    int count = *open->count;
    if (writes) {
        if (!open->files || *open->files < 1 || count < 0)
            return refuse("mapped writing needs numFiles from 1 up and nlocaltasks from 0 up");
        request->files = *open->files;
        request->fsblksize = open->fsblksize ? *open->fsblksize : SION_AUTOMATIC;
    } else if (count < 0) {
        request->wants = A_FAIR_SHARE;
        bool usable =
            open->tasks && !*open->tasks && !is_array(open->file_numbers) && !is_array(open->slots);
        return usable ? 0 : refuse("with a negative nlocaltasks, the arrays must point to NULL");
    }
    if (count && (!is_array(open->tasks) ||
                  (writes && (!is_array(open->file_numbers) || !is_array(open->slots) ||
                              !open->chunksizes || !*open->chunksizes))))
        return refuse("an array that describes the streams is NULL");

    int err = ALLOCATE(request->claims, count);
    for (int i = 0; !err && i < count; i++) {
        struct claim *claim = &request->claims[request->nclaims++];
        claim->task = claim->label = (*open->tasks)[i];
        if (writes) {
            claim->request = (*open->chunksizes)[i];
            claim->file = (*open->file_numbers)[i];
            claim->slot = (*open->slots)[i];
        }
    }
    return err;
}

int mapped_open(struct team *team, const struct mapped_open *open)
{
    struct request request = {.kind = MAPPED,
                              .name = open->name,
                              .mode = open->mode,
                              .namer = open->namer,
                              .placing = AS_GIVEN};
    bool writes = mode_writes(open->mode);
    int err = claim_mapped(open, writes, &request);
    struct outputs outputs = {0};
    if (!writes)
        outputs = (struct outputs){.capacities = open->chunksizes,
                                   .labels = request.wants == A_FAIR_SHARE ? open->tasks : NULL,
                                   .files = open->file_numbers,
                                   .slots = open->slots};
    outputs.fileptr = open->fileptr;
    const struct container *container = open_with_outputs(team, &request, err, &outputs);
    free(request.claims);
    if (!container)
        return SION_ID_NOT_VALID;
    give_int(open->files, container->overview.files);
    give_int(open->count, container->nstreams);
    return container->sid;
}

static int check_collective(const struct container *container)
{
    if (container->duplicate)
        return refuse("a duplicate is released by sion_dedup");
    if (container->series_fault)
        return refuse("the handle belongs to a series, and is closed by sion_series_end");
    bool collective = container->kind != SERIAL && container->kind != ONE_RANK;
    return collective ? 0 : refuse("the handle comes from a serial open");
}

int parallel_close(int sid, int check(struct team *), int failure, int if_not_open)
{
    struct container *container;
    int err = call_begin(sid, ANY_HANDLE, &container);
    if (!container)
        return (int)call_end(container, err, 0, if_not_open);
    int refusal = check_collective(container);
    if (!refusal && check && !is_inherited(container))
        refusal = check(container->team);
    if (refusal)
        return (int)call_end(container, refusal, 0, failure);
    container->team->call = IN_CLOSE;
    /* With the others out of reach the close must fail, but a repair can still save the data. */
    if (!err && team_has_ended(container->team) && container->mode.writes && container->current)
        err = container_flush(container);
    return call_close(container, err, failure);
}

int sion_generic_parclose(int sid)
{
    return parallel_close(sid, NULL, SION_NOT_SUCCESS, SION_ID_NOT_VALID);
}

int sion_generic_parclose_mapped(int sid)
{
    return parallel_close(sid, NULL, SION_ID_NOT_VALID, SION_ID_NOT_VALID);
}

/* Programs test this one as a boolean, so unlike SIONlib's own closes it never gives -1. */
int sion_parclose(int sid)
{
    return parallel_close(sid, NULL, SION_NOT_SUCCESS, SION_NOT_SUCCESS);
}

static int check_parallel(const struct container *container)
{
    if (is_inherited(container))
        return refuse("a forked child cannot take part in its parent's collective calls");
    bool parallel = container->kind == PARALLEL && !container->duplicate;
    return parallel ? 0 : refuse("this call needs a handle with one stream per task");
}

int sion_generic_parreinit(int sid, sion_int64 chunksize)
{
    struct container *container;
    int err = call_begin(sid, A_WRITER, &container);
    if (!container)
        return (int)call_end(container, err, 0, SION_ID_NOT_VALID);
    int refusal = check_parallel(container);
    if (refusal || container->mode.reads)
        return call_status(container, first_error(err, refusal));
    return call_status(container, container_reinit(container, err, chunksize));
}

int parallel_take_turns(int sid, int step(struct team *, struct turn))
{
    struct container *container;
    int err = call_begin(sid, ANY_HANDLE, &container);
    if (!container)
        return call_status(container, err);
    /* Also after an error: the next task is waiting. */
    int refusal = check_parallel(container);
    return call_status(
        container, first_error(err, refusal ? refusal : step(container->team, container->turn)));
}
