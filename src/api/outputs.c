/* Filling in the program's outputs. */
#include "api/outputs.h"

#include "api/call.h"

static void discard(struct outputs *outputs)
{
    free(outputs->new_capacities);
    free(outputs->new_labels);
    free(outputs->new_files);
    free(outputs->new_slots);
    outputs->new_capacities = NULL;
    outputs->new_labels = outputs->new_files = outputs->new_slots = NULL;
}

static int prepare(struct container *container, void *context)
{
    struct outputs *outputs = context;
    discard(outputs);
    int count = container->nstreams;
    bool failed = (outputs->capacities && !*outputs->capacities &&
                   ALLOCATE(outputs->new_capacities, count)) ||
                  (outputs->labels && !*outputs->labels && ALLOCATE(outputs->new_labels, count)) ||
                  (outputs->files && !*outputs->files && ALLOCATE(outputs->new_files, count)) ||
                  (outputs->slots && !*outputs->slots && ALLOCATE(outputs->new_slots, count));
    return failed ? -ENOMEM : export_if_asked(container, outputs->fileptr);
}

static void deliver(const struct outputs *outputs, const struct container *container)
{
    if (outputs->fileptr)
        *outputs->fileptr = container->channel->exported.file;
    if (outputs->new_capacities)
        *outputs->capacities = outputs->new_capacities;
    if (outputs->new_labels)
        *outputs->labels = outputs->new_labels;
    if (outputs->new_files)
        *outputs->files = outputs->new_files;
    if (outputs->new_slots)
        *outputs->slots = outputs->new_slots;

    for (int i = 0; i < container->nstreams; i++) {
        const struct stream *stream = &container->streams[i];
        if (outputs->capacities)
            (*outputs->capacities)[stream->order] = stream->capacity;
        if (outputs->labels)
            (*outputs->labels)[stream->order] = (int)stream->label;
        if (outputs->files)
            (*outputs->files)[stream->order] = file_of(stream)->number;
        if (outputs->slots)
            (*outputs->slots)[stream->order] = stream->slot;
    }
}

struct container *open_with_outputs(struct team *team, struct request *request, int err,
                                    struct outputs *outputs)
{
    request->prepare = prepare;
    request->context = outputs;
    struct container *container = call_open(team, request, err);
    if (container)
        deliver(outputs, container);
    else
        discard(outputs);
    return container;
}
