/* Filling in the program's arrays. */
#include "api/arrays.h"

int arrays_prepare(struct arrays *arrays, const struct container *container)
{
    int count = container->nstreams;
    bool failed =
        (arrays->capacities && !*arrays->capacities && ALLOCATE(arrays->new_capacities, count)) ||
        (arrays->labels && !*arrays->labels && ALLOCATE(arrays->new_labels, count)) ||
        (arrays->files && !*arrays->files && ALLOCATE(arrays->new_files, count)) ||
        (arrays->slots && !*arrays->slots && ALLOCATE(arrays->new_slots, count));
    return failed ? -ENOMEM : 0;
}

void arrays_deliver(struct arrays *arrays, const struct container *container)
{
    if (!container) {
        free(arrays->new_capacities);
        free(arrays->new_labels);
        free(arrays->new_files);
        free(arrays->new_slots);
        return;
    }
    if (arrays->new_capacities)
        *arrays->capacities = arrays->new_capacities;
    if (arrays->new_labels)
        *arrays->labels = arrays->new_labels;
    if (arrays->new_files)
        *arrays->files = arrays->new_files;
    if (arrays->new_slots)
        *arrays->slots = arrays->new_slots;

    for (int i = 0; i < container->nstreams; i++) {
        const struct stream *stream = &container->streams[i];
        if (arrays->capacities)
            (*arrays->capacities)[stream->order] = stream->capacity;
        if (arrays->labels)
            (*arrays->labels)[stream->order] = (int)stream->label;
        if (arrays->files)
            (*arrays->files)[stream->order] = file_of(stream)->number;
        if (arrays->slots)
            (*arrays->slots)[stream->order] = stream->slot;
    }
}
