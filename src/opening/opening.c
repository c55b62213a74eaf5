/* Choosing the policies of an open, and the steps that the layers above add to it and to the close.
 */
#include "opening/opening.h"

#include "array/catalog.h"
#include "array/write.h"
#include "commit/commit.h"
#include "commit/drain.h"
#include "container/handles.h"
#include "redundancy/redundancy.h"
#include "repair/repair.h"

file_router *_Atomic current_router;

static void choose_policies(struct container *container)
{
    static const struct commit_ops *const commits[] = {
        [IN_PLACE] = &in_place_commit, [ATOMIC] = &atomic_commit, [STAGED_COMMIT] = &staged_commit};
    container->commit = commits[container->steps.commit];
    container->redundancy =
        container->steps.live ? &live_recovery : redundancy_of(container->steps.scheme);
}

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

struct container *opening_begin(struct team *team, struct request *request, int err, bool *quiet)
{
    request->router = current_router;
    request->choose_policies = choose_policies;
    request->repair = repair_for_append;
    if (!err && request->name)
        err = drain_wait(request->name);
    return container_open(team, request, err, quiet);
}

int opening_check(struct team *team, struct request *request, int err)
{
    request->choose_policies = choose_policies;
    return container_check_plan(team, request, err);
}

bool is_inherited(const struct container *container)
{
    return container->forks != process_forks;
}

int opening_end(struct container *container, int err)
{
    if (container->fault.code)
        err = first_error(err, error_adopt(&container->fault));
    if (is_inherited(container))
        return err;
    return container_close(container, container->mode.writes ? arrays_finish(container, err) : err);
}
