/* What streams say of their arrays, without the data: an entry for each description and attribute.
 *
 * A reader gets the entries by scanning the streams. A writer that needs its own keeps them as it
 * goes, and may store them at the end of its stream as a summary, which spares readers the scan. */
#ifndef ARRAY_ENTRIES_H
#define ARRAY_ENTRIES_H

#include "array/attribute.h"
#include "stream/keys.h"

struct entry {
    int task;
    bool is_attribute;
    int64_t at;         /* in the task's stream: where the box's data starts, or the attribute */
    struct reader body; /* the value of its record */
};

void entry_put(struct buffer *entries, const struct entry *entry);
struct entry entry_take(struct reader *entries);

/* Appends the entries of a stream, which are sound. The cursor stays where it is. */
int entries_scan(struct stream *stream, struct buffer *entries);

/* Ends a stream with the summary of all its entries. */
int entries_store(struct stream *stream, const struct buffer *entries);

#endif
