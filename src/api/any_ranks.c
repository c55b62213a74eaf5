/* The open that needs no sizes. A reader gets all streams and the catalog of their arrays. A writer
 * gets one stream, which takes writes of any size. */
#include "api/parallel.h"

#include "api/call.h"
#include "array/catalog.h"

/* Large enough for writes at full speed, and small enough that little data makes a small file. */
#define CHUNK_SIZE MiB

/* Only the root learns the mapping from the open. */
static int derive_mapping(struct container *container)
{
    if (container->mapping || container->nfiles < 2)
        return 0;
    int err = ALLOCATE(container->mapping, container->nstreams);
    for (int task = 0; !err && task < container->nstreams; task++) {
        const struct stream *stream = &container->streams[task];
        container->mapping[task] = (struct place){file_of(stream)->number, stream->slot};
    }
    return err;
}

struct container *any_ranks_try(struct team *team, struct request request, int err, bool *quiet)
{
    struct claim claim = {.task = team->rank, .label = team->rank, .request = CHUNK_SIZE};
    bool writes = mode_writes(request.mode);
    request.kind = writes ? PARALLEL : ANY_RANKS;
    request.any_size = writes;
    if (writes) {
        request.claims = &claim;
        request.nclaims = request.files = 1;
        request.cannot_pack = !team->ops->relay;
    } else if (team->rank == ROOT) {
        request.wants = ALL_STREAMS;
    }
    struct container opening;
    err = call_begin_open(&opening, team, &request, err);
    if (!err && !writes)
        err = catalog_make(&opening, team, derive_mapping(&opening));
    *quiet = opening.mode.quiet;
    return container_confirm(&opening, err);
}

int any_ranks_open(struct team *team, const char *name, const char *mode)
{
    bool quiet;
    const struct container *container =
        any_ranks_try(team, (struct request){.name = name, .mode = mode}, 0, &quiet);
    return container ? container->sid : call_report(team, name, SION_ID_NOT_VALID, quiet);
}
