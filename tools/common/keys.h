/* The distinct keys of a stream, in the order of their first appearance. */
#ifndef TOOLS_KEYS_H
#define TOOLS_KEYS_H

#include "records.h"

struct key {
    uint64_t id;
    sion_int64 records, bytes;
    struct key *next;
};

/* Set entry_size and zero the rest. An entry may be a larger struct that starts with a key. */
struct keys {
    size_t entry_size;
    struct key *first, *last;
    struct key_slot *slots; /* 2^bits of them */
    int bits;
    size_t count;
    uint64_t multiplier;
};

/* Counts a record and returns its key's entry, zeroed if new, or NULL on failure. */
struct key *keys_count(struct keys *keys, const struct record_head *head);

void key_list_free(struct keys *keys);

#endif
