/* Sending the data of a file to a member who cannot see it, in messages of bounded size. */
#ifndef SURVIVAL_SHIPPING_H
#define SURVIVAL_SHIPPING_H

#include "container/container.h"

/* How far the shipping of the slots from `slot` up to `end` has got. */
struct shipment {
    int slot, end;
    int chunk;
    int64_t offset;
};

static inline bool is_shipped(const struct shipment *shipment)
{
    return shipment->slot == shipment->end;
}

/* The bytes that each of so many senders may post in one exchange. */
int64_t shipping_allowance(const struct team *team, int64_t senders);

/* Puts the next bytes, each run with its offset in the file, and takes them off the allowance. */
int ship(const struct lead *lead, struct shipment *shipment, int64_t *allowance,
         struct buffer *text);

/* Writes what was shipped, `shift` bytes further on than it lay. */
int unship(struct reader *text, const struct part *part, int64_t shift);

#endif
