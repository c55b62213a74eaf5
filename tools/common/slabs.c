/* A read takes a step for each stored box that it meets. Slabs of whole rows would each meet all
 * boxes of an array that was written in columns, so the shape of a slab follows the boxes. */
#include "slabs.h"

#include <string.h>

enum { SLAB_BYTES = 8 << 20, SAMPLED_BOXES = 64 };

/* What a run of consecutive elements costs to write, counted in reads of a box. */
enum { RUN_COST = 4 };

sion_int64 elements_in(const sion_box *region)
{
    sion_int64 elements = 1;
    for (int dim = 0; dim < region->ndims; dim++)
        if (!region->count[dim])
            return 0;
    for (int dim = 0; dim < region->ndims; dim++)
        elements *= region->count[dim];
    return elements;
}

sion_int64 slab_capacity(int type)
{
    sion_int64 size = SION_TYPE_SIZE(type);
    return size < SLAB_BYTES ? SLAB_BYTES / size : 1;
}

bool grain_estimate(const struct input *in, const char *array, struct grain *grain)
{
    sion_int64 boxes = sion_box_count(in->sid, array);
    sion_int64 samples = boxes < SAMPLED_BOXES ? boxes : SAMPLED_BOXES;
    *grain = (struct grain){0};
    for (sion_int64 sample = 0; sample < samples; sample++) {
        sion_box box;
        if (!sion_box_inquire(in->sid, array, sample * boxes / samples, &box, NULL))
            return false;
        for (int dim = 0; dim < box.ndims; dim++)
            grain->sides[dim] += (double)box.count[dim] / (double)samples;
    }
    return boxes >= 0;
}

static void fit_current(struct slabs *slabs)
{
    const sion_box *region = &slabs->region;
    for (int dim = 0; dim < region->ndims; dim++) {
        sion_int64 left = region->start[dim] + region->count[dim] - slabs->current.start[dim];
        slabs->current.count[dim] = left < slabs->size[dim] ? left : slabs->size[dim];
    }
}

struct slabs slabs_of_size(const sion_box *region, const sion_int64 *size)
{
    struct slabs slabs = {.region = *region, .current = *region};
    memcpy(slabs.size, size, (size_t)region->ndims * sizeof *size);
    fit_current(&slabs);
    return slabs;
}

/* The pieces into which slabs and boxes together cut the region. */
static double count_reads(const sion_box *region, const sion_box *slab, const struct grain *grain)
{
    double reads = 1;
    for (int dim = 0; dim < region->ndims; dim++) {
        double length = (double)region->count[dim];
        double boxes = length / (grain->sides[dim] > 1 ? grain->sides[dim] : 1);
        reads *= length / (double)slab->count[dim] + (boxes > 1 ? boxes - 1 : 0);
    }
    return reads;
}

static double cost_of(const sion_box *region, const sion_box *slab, const struct grain *grains,
                      int ngrains)
{
    double runs = (double)elements_in(region), reads = 0;
    for (int dim = region->ndims - 1; dim >= 0; dim--) {
        runs /= (double)slab->count[dim];
        if (slab->count[dim] < region->count[dim])
            break;
    }
    for (int i = 0; i < ngrains; i++)
        reads += count_reads(region, slab, &grains[i]);
    return reads + RUN_COST * runs;
}

struct slabs slabs_for_grains(const sion_box *region, int type, const struct grain *grains,
                              int ngrains)
{
    sion_box slab = *region;
    while (elements_in(&slab) > slab_capacity(type)) {
        sion_box best = slab;
        double least = 0;
        for (int dim = 0; dim < region->ndims; dim++) {
            sion_box half = slab;
            half.count[dim] -= half.count[dim] / 2;
            double cost = cost_of(region, &half, grains, ngrains);
            if (slab.count[dim] > 1 && (least == 0 || cost < least)) {
                least = cost;
                best = half;
            }
        }
        slab = best;
    }
    return slabs_of_size(region, slab.count);
}

bool slabs_advance(struct slabs *slabs)
{
    const sion_box *region = &slabs->region;
    sion_box *slab = &slabs->current;
    for (int dim = region->ndims - 1; dim >= 0; dim--) {
        slab->start[dim] += slab->count[dim];
        if (slab->start[dim] < region->start[dim] + region->count[dim]) {
            fit_current(slabs);
            return true;
        }
        slab->start[dim] = region->start[dim];
    }
    return false;
}
