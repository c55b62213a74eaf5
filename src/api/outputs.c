/* Filling in the program's outputs. */
#include "api/outputs.h"

int outputs_prepare(struct outputs *outputs, const struct container *container)
{
    int count = container->nstreams;
    bool failed = (outputs->capacities && !*outputs->capacities &&
                   ALLOCATE(outputs->new_capacities, count)) ||
                  (outputs->labels && !*outputs->labels && ALLOCATE(outputs->new_labels, count)) ||
                  (outputs->files && !*outputs->files && ALLOCATE(outputs->new_files, count)) ||
                  (outputs->slots && !*outputs->slots && ALLOCATE(outputs->new_slots, count));
    return failed ? -ENOMEM : 0;
}

void outputs_deliver(struct outputs *outputs, const struct container *container)
{
    if (!container) {
        free(outputs->new_capacities);
        free(outputs->new_labels);
        free(outputs->new_files);
        free(outputs->new_slots);
        return;
    }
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
