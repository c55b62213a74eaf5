/* Key-value records, framed above a stream: u64 key, i64 length, value.
 *
 * The file has no index, so a reader builds one from the heads the first time it is needed. After
 * that, every lookup is a binary search. */
#ifndef STREAM_KEYS_H
#define STREAM_KEYS_H

#include <stdatomic.h>

#include "stream/stream.h"

enum { RECORD_HEAD = 16 };

struct keyval_record {
    uint64_t key;
    int64_t at, length; /* of the value, in the joined stream */
    int64_t before;     /* bytes in the key's earlier records */
};

struct key {
    struct keyval_record *records; /* in written order */
    int64_t count;
    int64_t current, offset; /* the key's cursor; current == count once it is used up */
};

struct keys {
    atomic_int *users;             /* duplicates share the two arrays that never change */
    struct keyval_record *records; /* by key */
    int64_t *written;              /* indices into them, in written order */
    int64_t nrecords;
    struct key *keys;
    int64_t nkeys, latest;            /* the one that was found last */
    int64_t next_record, next_listed; /* the two iterators, both over `written` */
};

int keys_write(struct stream *stream, uint64_t key, const void *data, int64_t length);

/* The same in parts: in between, the caller writes `length` bytes to the stream. */
int keys_begin_value(struct stream *stream, uint64_t key, int64_t length);
void keys_end_value(struct stream *stream, int64_t length);

/* Likewise, but the caller chooses whether the value is `apart`. A value that is
 * `apart` shares no checksum with other bytes, so it can be read, or skipped, alone. */
int keys_begin_record(struct stream *stream, uint64_t key, int64_t length, bool apart);
void keys_end_record(struct stream *stream, bool apart);

/* Builds stream->keys, if it is not there yet. */
int keys_scan(struct stream *stream);

/* The record whose head is at `at`, in a stream of `end` bytes. */
int keys_read_head(struct stream *stream, int64_t at, int64_t end, struct keyval_record *record);

/* For a writer: refuses a length that ends within a record, else gives the keys of the records
 * that end and start there. It reads the heads from the last cut on if that lies before, and
 * otherwise from the start. */
int keys_check_cut(struct stream *stream, int64_t length, uint64_t *last, uint64_t *next);

/* The same index with all cursors at the start. */
int keys_copy(struct keys **result, const struct keys *keys);
void keys_free(struct keys *keys);

/* NULL for a key that the stream does not have. */
struct key *keys_find(struct keys *keys, uint64_t key);
int64_t key_total(const struct key *key);

/* Reads whole items at the key's cursor, within one record. */
int key_read(struct stream *stream, struct key *key, void *data, size_t size, size_t *items);
int key_seek(struct key *key, int64_t record, int64_t offset);
int key_seek_joined(struct key *key, int64_t at);

/* The next record, on which its key's cursor is put; and the next first record of a key. */
const struct keyval_record *keys_next_record(struct keys *keys);
const struct keyval_record *keys_next_listed(struct keys *keys);

#endif
