/* SIONlib's rules for chunk sizes. Programs can see the results, so they are followed exactly. */
#include "format/packing.h"

/* Negative if they are too large. */
static int64_t total_requested(const struct index *index)
{
    int64_t total = 0;
    for (int i = 0; i < index->header.slots; i++) {
        if (index->slots[i].size > MAX_OFFSET - total)
            return -1;
        total += index->slots[i].size;
    }
    return total;
}

bool round_slots(struct index *index)
{
    if (total_requested(index) < 0)
        return false;
    for (int i = 0; i < index->header.slots; i++)
        index->slots[i].size = round_up(index->slots[i].size, index->header.fsblksize);
    return index_lay_out(index);
}

static int64_t wanted_groups(int slots, int64_t blocks, int group_size)
{
    static const struct {
        int from_slots, groups;
    } automatic[] = {{512, 32}, {256, 16}, {32, 8}, {16, 4}};

    if (group_size > 0)
        return min64(blocks, divide_up(slots, group_size));
    int64_t groups = min64(blocks, slots);
    for (size_t i = 0; i < sizeof automatic / sizeof *automatic; i++)
        if (slots >= automatic[i].from_slots && groups > automatic[i].groups)
            return automatic[i].groups;
    return groups;
}

static void round_group(struct slot *slots, int count, int64_t total, int64_t unit, bool merge)
{
    if (!merge) {
        slots[count - 1].size += round_up(total, unit) - total;
        return;
    }
    slots[0].size = total;
    for (int i = 0; i < count; i++)
        slots[i].size = round_up(slots[i].size, unit);
}

bool pack_slots(struct index *index, struct packing packing, enum role *roles)
{
    struct slot *slots = index->slots;
    int count = index->header.slots;
    int64_t unit = index->header.fsblksize, total = total_requested(index);
    if (total < 0)
        return false;
    int64_t groups = max64(1, wanted_groups(count, divide_up(total, unit), packing.group_size));
    int64_t quota = round_up(total / groups, unit);

    for (int first = 0, next; first < count; first = next) {
        int64_t held = slots[first].size;
        roles[first] = COLLECTS;
        for (next = first + 1; next < count; next++) {
            if (roles[next] == COLLECTS ||
                (roles[next] == MAY_COLLECT && slots[next].size > quota - held))
                break;
            roles[next] = SENDS;
            held += slots[next].size;
        }
        round_group(slots + first, next - first, held, unit, packing.merge);
    }
    return index_lay_out(index);
}
