/* A hash table finds a key, and a list keeps the order. */
#include "keys.h"

#include <stdlib.h>
#include <time.h>

#include "tool.h"

enum { FIRST_BITS = 4 };

/* With the id at hand, a search does not touch the entries of other keys. */
struct key_slot {
    uint64_t id;
    struct key *key;
};

/* The key's slot, or the free one where it belongs. */
static struct key_slot *find_slot(const struct keys *keys, uint64_t id)
{
    uint64_t hash = id * keys->multiplier;
    size_t index = (hash ^ hash >> 32) * keys->multiplier >> (64 - keys->bits);
    while (keys->slots[index].key && keys->slots[index].id != id)
        index = (index + 1) & (((size_t)1 << keys->bits) - 1);
    return &keys->slots[index];
}

/* It differs from run to run, so that no file has keys that always collide. */
static uint64_t pick_multiplier(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return ((uint64_t)now.tv_nsec + 1) * UINT64_C(0x9E3779B97F4A7C15) | 1;
}

/* Keeps half of the slots free. */
static bool make_room(struct keys *keys)
{
    struct key_slot *old = keys->slots;
    size_t size = old ? (size_t)1 << keys->bits : 0;
    if (2 * keys->count < size)
        return true;
    int bits = old ? keys->bits + 1 : FIRST_BITS;
    struct key_slot *slots = calloc((size_t)1 << bits, sizeof *slots);
    if (!slots)
        return false;
    keys->slots = slots;
    keys->bits = bits;
    if (!old)
        keys->multiplier = pick_multiplier();
    for (size_t i = 0; i < size; i++)
        if (old[i].key)
            *find_slot(keys, old[i].id) = old[i];
    free(old);
    return true;
}

static struct key *find_or_add(struct keys *keys, uint64_t id)
{
    if (!make_room(keys))
        return NULL;
    struct key_slot *slot = find_slot(keys, id);
    if (!slot->key && (slot->key = calloc(1, keys->entry_size))) {
        slot->id = slot->key->id = id;
        *(keys->last ? &keys->last->next : &keys->first) = slot->key;
        keys->last = slot->key;
        keys->count++;
    }
    return slot->key;
}

struct key *keys_count(struct keys *keys, const struct record_head *head)
{
    struct key *key = find_or_add(keys, head->key);
    if (!key) {
        tool_note("out of memory for the keys of a task");
        return NULL;
    }
    key->records++;
    key->bytes += head->length;
    return key;
}

void key_list_free(struct keys *keys)
{
    for (struct key *key = keys->first, *next; key; key = next) {
        next = key->next;
        free(key);
    }
    free(keys->slots);
}
