/* An index as one task sends it to another. Both run the same library, so this is no format. */
#include "format/index.h"

void index_put(struct buffer *buffer, const struct index *index)
{
    put(buffer, index, sizeof *index);
    for (const struct slot *slot = index->slots; slot < index->slots + index->header.slots;
         slot++) {
        put64(buffer, slot->label);
        put64(buffer, slot->size);
        contents_put(buffer, &slot->contents);
    }
    put(buffer, index->mapping, index->mapping ? index->tasks * sizeof *index->mapping : 0);
    put(buffer, index->labels, index->labels ? index->tasks * sizeof *index->labels : 0);
}

int index_take(struct reader *reader, struct index *index)
{
    take(reader, index, sizeof *index);
    bool has_mapping = index->mapping, has_labels = index->labels;
    index->mapping = NULL;
    index->labels = NULL;
    int err = index_add_slots(index, index->header.slots);
    for (int i = 0; !err && i < index->header.slots; i++) {
        index->slots[i].label = take64(reader);
        index->slots[i].size = take64(reader);
        err = contents_take(reader, &index->slots[i].contents);
    }
    if (!err && has_mapping)
        err = TAKE_ARRAY(reader, index->mapping, index->tasks);
    if (!err && has_labels)
        err = TAKE_ARRAY(reader, index->labels, index->tasks);
    return err || index_lay_out(index) ? err : fail(E_DAMAGED, "an index has impossible chunks");
}
