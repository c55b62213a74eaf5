/* The key-value calls. An absent key and the end of a list give 0 without a message. */
#include "api/call.h"

#include "stream/keys.h"

size_t sion_fwrite_key(const void *data, uint64_t key, size_t size, size_t nitems, int sid)
{
    struct container *container;
    int64_t bytes = 0;
    int err = call_begin(sid, A_WRITER | KEY_VALUE | MAY_RECORD, &container);
    if (!err)
        err = count_bytes(data, size, nitems, &bytes);
    if (!err)
        err = container->recorder ? record_value(container, key, data, bytes)
                                  : keys_write(container->current, key, data, bytes);
    return call_end_transfer(container, err, bytes ? (int64_t)nitems : 0);
}

/* Sets *keys to the current stream's index. */
static int begin_reading(int sid, struct container **container, struct keys **keys)
{
    int err = call_begin(sid, A_READER | KEY_VALUE, container);
    if (!err)
        err = keys_scan((*container)->current);
    *keys = err ? NULL : (*container)->current->keys;
    return err;
}

static int begin_with_key(int sid, uint64_t key, struct container **container, struct key **found)
{
    struct keys *keys;
    int err = begin_reading(sid, container, &keys);
    *found = err ? NULL : keys_find(keys, key);
    return err;
}

size_t sion_fread_key(void *data, uint64_t key, size_t size, size_t nitems, int sid)
{
    struct container *container;
    struct key *found;
    int err = begin_with_key(sid, key, &container, &found);
    if (!found || !size || !nitems)
        return call_end_transfer(container, err, 0);
    err = data ? key_read(container->current, found, data, size, &nitems)
               : refuse("the data pointer is NULL");
    return call_end_transfer(container, err, (int64_t)nitems);
}

int sion_seek_key(int sid, uint64_t key, int entrynum, sion_int64 posinentry)
{
    struct container *container;
    struct key *found;
    int err = begin_with_key(sid, key, &container, &found);
    bool current = entrynum == SION_CURRENT_BLOCK;
    if (!found || (current && found->current == found->count))
        return (int)call_end(container, err, 0, 0);
    if (entrynum == SION_ABSOLUTE_POS)
        err = key_seek_joined(found, posinentry);
    else if (!current || posinentry != SION_CURRENT_POS)
        err = key_seek(found, current ? found->current : entrynum, posinentry);
    return call_status(container, err);
}

int sion_key_full_scan(int sid)
{
    struct container *container;
    struct keys *keys;
    int err = begin_reading(sid, &container, &keys);
    return call_status(container, err);
}

int sion_fread_key_iterator_reset(int sid)
{
    struct container *container;
    struct keys *keys;
    int err = begin_reading(sid, &container, &keys);
    if (!err)
        keys->next_record = 0;
    return call_status(container, err);
}

int sion_fread_key_iterator_next(int sid, uint64_t *key, size_t *size)
{
    struct container *container;
    struct keys *keys;
    int err = begin_reading(sid, &container, &keys);
    if (!err && (!key || !size))
        err = refuse("a pointer for an answer is NULL");
    const struct keyval_record *record = err ? NULL : keys_next_record(keys);
    if (record) {
        *key = record->key;
        *size = record->length;
    }
    return (int)call_end(container, err, record != NULL, 0);
}

int sion_key_list_iterator_reset(int sid)
{
    struct container *container;
    struct keys *keys;
    int err = begin_reading(sid, &container, &keys);
    if (!err)
        keys->next_listed = 0;
    return call_status(container, err);
}

int sion_key_list_iterator_next(int sid, uint64_t *key)
{
    struct container *container;
    struct keys *keys;
    int err = begin_reading(sid, &container, &keys);
    if (!err && !key)
        err = refuse("a pointer for an answer is NULL");
    const struct keyval_record *record = err ? NULL : keys_next_listed(keys);
    if (!err)
        *key = record ? record->key : 0;
    return (int)call_end(container, err, record != NULL, 0);
}

int sion_key_get_stat(int sid, uint64_t key, sion_key_stat_t *stat)
{
    struct container *container;
    struct key *found;
    int err = begin_with_key(sid, key, &container, &found);
    if (!err && !stat)
        err = refuse("a pointer for an answer is NULL");
    if (!err && found)
        *stat = (sion_key_stat_t){key, found->count, key_total(found)};
    return (int)call_end(container, err, found != NULL, 0);
}

char *sion_keyval_type_to_str(int type)
{
    static char *const names[] = {"SION_KEYVAL_NONE", "SION_KEYVAL_INLINE", "SION_KEYVAL_META",
                                  "SION_KEYVAL_HASH", "SION_KEYVAL_UNKNOWN"};
    bool named = type >= SION_KEYVAL_NONE && type <= SION_KEYVAL_UNKNOWN;
    return named ? names[type - SION_KEYVAL_NONE] : "unknown";
}
