/* Walking through a key-value stream once, from front to back.
 *
 * The library's key calls are made for random access and remember every record. A walk remembers
 * none, and since it reads the stream in order, all that it copies is verified. */
#ifndef TOOLS_RECORDS_H
#define TOOLS_RECORDS_H

#include "input.h"

/* As it is stored, but in the host's byte order. */
struct record_head {
    uint64_t key;
    int64_t length;
};

/* A visit must take the whole value, by reading, copying or skipping it. */
typedef bool record_visitor(const struct input *in, int task, const struct record_head *head,
                            void *context);

/* Stops at the first visit that fails. */
bool records_visit(const struct input *in, int task, record_visitor *visit, void *context);

bool records_skip_value(const struct input *in, int task, const struct record_head *head);

/* Whether the record is one of those in which the library keeps arrays and attributes. */
bool record_holds_array(const struct record_head *head);

/* Whether any stream has such a record. */
bool records_find_arrays(const struct input *in, bool *found);

/* Fails if the input is a part with arrays, whose copy would pass for the whole of them. */
bool records_arrays_are_whole(const struct input *in);

#endif
