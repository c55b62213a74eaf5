/* A search tree finds a key, and a list keeps the order. */
#include "keys.h"

#include <search.h>
#include <stdlib.h>

#include "tool.h"

static int compare_keys(const void *left, const void *right)
{
    const struct key *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

static struct key *add_key(struct keys *keys, uint64_t id)
{
    struct key *key = calloc(1, keys->entry_size);
    if (key)
        key->id = id;
    if (!key || !tsearch(key, &keys->tree, compare_keys)) {
        free(key);
        tool_note("out of memory for the keys of a task");
        return NULL;
    }
    *(keys->last ? &keys->last->next : &keys->first) = key;
    keys->last = key;
    return key;
}

struct key *keys_count(struct keys *keys, const struct record_head *head)
{
    struct key **found = tfind(&(struct key){.id = head->key}, &keys->tree, compare_keys);
    struct key *key = found ? *found : add_key(keys, head->key);
    if (key) {
        key->records++;
        key->bytes += head->length;
    }
    return key;
}

void key_list_free(struct keys *keys)
{
    tdestroy(keys->tree, free);
}
