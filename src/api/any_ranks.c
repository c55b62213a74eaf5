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

static int prepare_reader(struct container *container, void *unused)
{
    (void)unused;
    return catalog_make(container, container->team, derive_mapping(container));
}

void request_any_ranks(struct request *request, const struct team *team, struct claim *claim)
{
    if (request->resolved ? request->resolved->writes : mode_writes(request->mode)) {
        *claim = (struct claim){.task = team->rank, .label = team->rank, .request = CHUNK_SIZE};
        request->kind = PARALLEL;
        request->any_size = true;
        request->claims = claim;
        request->nclaims = request->files = 1;
        request->cannot_pack = !team->ops->relay;
    } else {
        request->kind = ANY_RANKS;
        request->wants = team->rank == ROOT ? ALL_STREAMS : AS_LISTED;
        request->prepare = prepare_reader;
        request->prepares_together = true;
    }
}

int any_ranks_open(struct team *team, const char *name, const char *mode)
{
    struct request request = {.name = name, .mode = mode};
    struct claim claim;
    request_any_ranks(&request, team, &claim);
    const struct container *container = call_open(team, &request, 0);
    return container ? container->sid : SION_ID_NOT_VALID;
}
