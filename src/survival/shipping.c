/* Packing a file's chunks into messages, and unpacking them. */
#include "survival/shipping.h"

enum { RUN_HEAD = 16 };

int64_t shipping_allowance(const struct team *team, int64_t senders)
{
    return team->ops->through_root ? max64(16 * KiB, min64(MiB, 64 * MiB / senders)) : MiB;
}

int ship(const struct lead *lead, struct shipment *shipment, int64_t *allowance,
         struct buffer *text)
{
    while (!is_shipped(shipment) && *allowance > RUN_HEAD) {
        const struct slot *slot = &lead->index.slots[shipment->slot];
        int64_t fill = slot->contents.fills[shipment->chunk];
        int64_t at = chunk_start(&lead->index, slot, shipment->chunk) + shipment->offset;
        int64_t size = min64(fill - shipment->offset, *allowance - RUN_HEAD);
        put64(text, at);
        put64(text, size);
        void *bytes = buffer_extend(text, size);
        int err = bytes ? part_read(&lead->part, bytes, size, at) : out_of_memory();
        if (err)
            return err;

        *allowance -= RUN_HEAD + size;
        shipment->offset += size;
        if (shipment->offset < fill)
            continue;
        shipment->offset = 0;
        if (++shipment->chunk == slot->contents.chunks) {
            shipment->chunk = 0;
            shipment->slot++;
        }
    }
    return 0;
}

int unship(struct reader *text, const struct part *part, int64_t shift)
{
    int err = 0;
    while (!err && text->left) {
        int64_t at = take64(text), size = take64(text);
        err = part_write(part, view(text, size), size, at + shift);
    }
    return err;
}
