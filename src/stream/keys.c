/* Writing, indexing and reading key-value records. */
#include "stream/keys.h"

int keys_begin_record(struct stream *stream, uint64_t key, int64_t length, bool apart)
{
    bool big_endian = stream->channel->big_endian;
    uint64_t head[] = {ordered64(key, big_endian), ordered64(length, big_endian)};
    int err = stream_choose_framing(stream, RECORDS);
    if (err)
        return err;
    /* A record is appended, wherever the program has left the position after a patch. */
    stream->offset = stream_fill(stream);
    stream->astray = false;
    err = stream_write(stream, head, RECORD_HEAD);
    stream->new_piece |= apart;
    return err;
}

void keys_end_record(struct stream *stream, bool apart)
{
    channel_drop_window(stream->channel); /* it would let plain bytes in */
    stream->new_piece |= apart;
}

/* The head of a long value gets a checksum of its own, so that a scan need not read values. */
static bool is_long(int64_t length)
{
    return length >= DIRECT_TRANSFER;
}

int keys_begin_value(struct stream *stream, uint64_t key, int64_t length)
{
    stream->new_piece |= is_long(length);
    return keys_begin_record(stream, key, length, is_long(length));
}

void keys_end_value(struct stream *stream, int64_t length)
{
    keys_end_record(stream, is_long(length));
}

int keys_write(struct stream *stream, uint64_t key, const void *data, int64_t length)
{
    int err = keys_begin_value(stream, key, length);
    if (!err)
        err = stream_write(stream, data, length);
    keys_end_value(stream, length);
    return err;
}

static int decode_head(const struct stream *stream, const void *bytes, int64_t at, int64_t end,
                       struct keyval_record *record)
{
    uint64_t head[2];
    memcpy(head, bytes, sizeof head);
    bool big_endian = stream->channel->big_endian;
    record->key = ordered64(head[0], big_endian);
    record->length = (int64_t)ordered64(head[1], big_endian);
    record->at = at + RECORD_HEAD;
    if (record->length < 0 || record->length > end - record->at)
        return damaged(stream->channel->part.path,
                       "damaged key-value record at byte %" PRId64
                       " of task %d: it does not end within the stream",
                       at, stream->task);
    return 0;
}

int keys_read_head(struct stream *stream, int64_t at, int64_t end, struct keyval_record *record)
{
    char head[RECORD_HEAD] = {0};
    int64_t done = 0;
    int err = stream_seek_joined(stream, at, LATER);
    if (!err)
        err = stream_read(stream, head, RECORD_HEAD, &done);
    return err ? err : decode_head(stream, head, at, done < RECORD_HEAD ? at : end, record);
}

int keys_check_cut(struct stream *stream, int64_t length, uint64_t *last, uint64_t *next)
{
    /* A writer's checksums may be stale, so this reads without them. */
    struct stream walker = *stream;
    walker.contents =
        (struct contents){.fills = stream->contents.fills, .chunks = stream->contents.chunks};
    walker.bases = NULL;
    int64_t at = stream->last_cut < length ? stream->last_cut : 0;
    int err = channel_flush(stream->channel);
    struct keyval_record record = {0};
    while (!err && at < length && !(err = keys_read_head(&walker, at, length, &record)))
        at = record.at + record.length;
    *last = record.key;
    if (!err) /* what follows is to be cut off, so it may well be damaged */
        err = unless(E_DAMAGED, keys_read_head(&walker, at, NEVER, &record));
    *next = record.key;
    free(walker.bases);
    channel_drop_window(stream->channel);
    stream->channel->held = 0; /* what was read is not to be written */
    if (err != -E_DAMAGED)
        return err;
    error_forget();
    return refuse("task %d cannot be cut to %" PRId64
                  " bytes, which is within the key-value record that starts at byte %" PRId64,
                  stream->task, length, at);
}

/* In a long index, the faults of small pages would take a third of the time to read all values. */
enum { MANY_RECORDS = 1 << 14 };

static int allocate_index(void *array, int64_t count, size_t item)
{
    return count < MANY_RECORDS ? allocate(array, count, item)
                                : allocate_pages(array, count * item);
}

/* Once there are many, it guesses from the bytes that they take how many the stream has in all. */
static int make_room_for_record(struct keys *keys, size_t *room, int64_t scanned, int64_t end)
{
    enum { MOST_GROWTH = 64 };
    struct keyval_record *records;
    if (keys->nrecords != MANY_RECORDS)
        return grow(&keys->records, room, keys->nrecords + 1, sizeof *records);
    int64_t guess = MANY_RECORDS * min64(end / scanned + 1, MOST_GROWTH);
    if (allocate_index(&records, guess, sizeof *records))
        return -ENOMEM;
    memcpy(records, keys->records, MANY_RECORDS * sizeof *records);
    free(keys->records);
    keys->records = records;
    *room = guess;
    return 0;
}

/* Leaves each record's place in the written order in `before`. */
static int read_heads(struct stream *stream, struct keys *keys)
{
    size_t room = 0;
    struct reader held = {0}; /* the bytes from `held_at` on, which often have many heads */
    int64_t end, held_at = 0;
    int err = stream_length(stream, &end);
    for (int64_t at = 0; !err && at < end;) {
        struct keyval_record record = {.before = keys->nrecords};
        if (at + RECORD_HEAD <= held_at + (int64_t)held.left) {
            err = decode_head(stream, held.next + (at - held_at), at, end, &record);
        } else {
            err = keys_read_head(stream, at, end, &record);
            held = channel_window_bytes(stream->channel);
            held_at = record.at;
        }
        if (!err && (size_t)keys->nrecords == room)
            err = make_room_for_record(keys, &room, at, end);
        if (!err) {
            keys->records[keys->nrecords++] = record;
            at = record.at + record.length;
        }
    }
    return err;
}

static int by_key(const void *left, const void *right)
{
    const struct keyval_record *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : compare64(a->at, b->at);
}

static bool is_first_of_key(const struct keys *keys, const struct keyval_record *record)
{
    return record == keys->records || record[-1].key != record->key;
}

static int group_by_key(struct keys *keys)
{
    int64_t count = 0;
    sort(keys->records, keys->nrecords, sizeof *keys->records, by_key);
    for (int64_t i = 0; i < keys->nrecords; i++)
        count += is_first_of_key(keys, &keys->records[i]);
    if (allocate_index(&keys->written, keys->nrecords, sizeof *keys->written) ||
        allocate_index(&keys->keys, count, sizeof *keys->keys))
        return -ENOMEM;
    for (int64_t i = 0; i < keys->nrecords; i++) {
        struct keyval_record *record = &keys->records[i];
        bool first = is_first_of_key(keys, record);
        keys->written[record->before] = i;
        record->before = first ? 0 : record[-1].before + record[-1].length;
        if (first)
            keys->keys[keys->nkeys++] = (struct key){.records = record};
        keys->keys[keys->nkeys - 1].count++;
    }
    return 0;
}

int keys_scan(struct stream *stream)
{
    if (stream->keys)
        return 0;
    struct cursor cursor = stream_cursor(stream);
    struct keys *keys;
    int err = ALLOCATE(keys, 1);
    if (!err && !(err = ALLOCATE(keys->users, 1)))
        *keys->users = 1;
    if (!err)
        err = read_heads(stream, keys);
    if (!err)
        err = group_by_key(keys);
    stream_return(stream, cursor);
    if (err)
        keys_free(keys);
    else
        stream->keys = keys;
    return err;
}

int keys_copy(struct keys **result, const struct keys *keys)
{
    int err = ALLOCATE(*result, 1);
    if (err)
        return err;
    struct keys *copy = *result;
    *copy = (struct keys){.users = keys->users,
                          .records = keys->records,
                          .written = keys->written,
                          .nrecords = keys->nrecords,
                          .nkeys = keys->nkeys};
    ++*copy->users;
    err = ALLOCATE(copy->keys, keys->nkeys);
    for (int64_t i = 0; !err && i < keys->nkeys; i++)
        copy->keys[i] =
            (struct key){.records = keys->keys[i].records, .count = keys->keys[i].count};
    return err;
}

void keys_free(struct keys *keys)
{
    if (!keys)
        return;
    if (!keys->users || !--*keys->users) {
        free((void *)keys->users);
        free(keys->records);
        free(keys->written);
    }
    free(keys->keys);
    free(keys);
}

static int has_key(const void *wanted, const void *candidate)
{
    uint64_t a = *(const uint64_t *)wanted, b = ((const struct key *)candidate)->records->key;
    return (a > b) - (a < b);
}

/* Programs mostly ask for the same key again, or for the next. */
struct key *keys_find(struct keys *keys, uint64_t key)
{
    struct key *found = NULL;
    for (int64_t i = keys->latest; !found && i < min64(keys->latest + 2, keys->nkeys); i++)
        found = keys->keys[i].records->key == key ? &keys->keys[i] : NULL;
    if (!found && keys->nkeys)
        found = bsearch(&key, keys->keys, keys->nkeys, sizeof *keys->keys, has_key);
    if (found)
        keys->latest = found - keys->keys;
    return found;
}

int64_t key_total(const struct key *key)
{
    const struct keyval_record *last = &key->records[key->count - 1];
    return last->before + last->length;
}

int key_read(struct stream *stream, struct key *key, void *data, size_t size, size_t *items)
{
    size_t wanted = *items;
    *items = 0;
    if (key->current == key->count)
        return 0;
    const struct keyval_record *record = &key->records[key->current];
    size_t left = (record->length - key->offset) / size;
    int64_t bytes = (int64_t)((wanted < left ? wanted : left) * size), done;
    int err = stream_seek_joined(stream, record->at + key->offset, LATER);
    if (!err)
        err = stream_read(stream, data, bytes, &done);
    if (err)
        return err;
    *items = bytes / size;
    key->offset += bytes;
    if (key->offset == record->length) {
        key->current++;
        key->offset = 0;
    }
    return 0;
}

int key_seek(struct key *key, int64_t record, int64_t offset)
{
    if (record < 0 || record >= key->count || offset < 0 ||
        offset >= max64(1, key->records[record].length))
        return refuse("key %" PRIu64 " has no byte %" PRId64 " in a record %" PRId64,
                      key->records->key, offset, record);
    key->current = record;
    key->offset = offset;
    return 0;
}

int key_seek_joined(struct key *key, int64_t at)
{
    if (at < 0 || at >= key_total(key))
        return refuse("key %" PRIu64 " has %" PRId64 " bytes, so no byte %" PRId64,
                      key->records->key, key_total(key), at);
    int64_t nth;
    bisect(nth, key->count - 1, key->records[nth].before + key->records[nth].length <= at);
    return key_seek(key, nth, at - key->records[nth].before);
}

const struct keyval_record *keys_next_record(struct keys *keys)
{
    if (keys->next_record == keys->nrecords)
        return NULL;
    const struct keyval_record *record = &keys->records[keys->written[keys->next_record++]];
    struct key *key = keys_find(keys, record->key);
    key->current = record - key->records;
    key->offset = 0;
    return record;
}

const struct keyval_record *keys_next_listed(struct keys *keys)
{
    while (keys->next_listed < keys->nrecords) {
        const struct keyval_record *record = &keys->records[keys->written[keys->next_listed++]];
        if (is_first_of_key(keys, record))
            return record;
    }
    return NULL;
}
