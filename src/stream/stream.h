/* A stream is one task's bytes: a cursor over a row of chunks. These are the only read, write and
 * seek, and they do not know how the stream was opened.
 *
 * Every use is bracketed. stream_settle brings the cursor up to date with the channel's window and
 * with the program's own I/O; stream_present shows the cursor to the program again. */
#ifndef STREAM_STREAM_H
#define STREAM_STREAM_H

#include "sion_datatypes.h"
#include "stream/channel.h"
#include "stream/mirror.h"

#define SHORT_PIECE (64 * KiB)

struct keys;
struct progress;

/* A stream holds key-value records or plain bytes. With both, no reader could find the records. */
enum framing { UNDECIDED, PLAIN, RECORDS };

struct stream {
    struct channel *channel;
    int64_t start, stride; /* chunk c lies at start + c * stride */
    int64_t capacity;
    int64_t limit;   /* how far the library fills a chunk: the capacity, except after a reinit */
    int64_t request; /* the largest write that the program has announced */
    struct contents contents;

    int chunk;
    int64_t offset; /* in the chunk */
    int64_t base;   /* where the chunk starts in the joined stream */

    /* The program has moved the exported file's position out of the current chunk. The library
     * leaves it there until the cursor moves. */
    bool astray;

    int64_t label;
    int task; /* the number by which the program names it */
    int slot;
    int order;                   /* its place in the program's arrays */
    struct stream *next_in_file; /* among the handle's streams */

    /* Reading. */
    int64_t delivered; /* bytes, counted each time that they are read */
    int64_t *bases;    /* of every chunk, once a seek has needed them */
    int64_t piece;     /* the one that was read last, and is likely to be read next */
    struct keys *keys;
    bool failed;       /* nothing more is read until a seek */
    bool is_cold;      /* it is to be read once, and is not in the system's cache */
    bool out_of_reach; /* it lies on another node, and was not fetched */
    bool was_missed;   /* the program has tried to read it all the same */

    /* Writing. */
    enum framing framing;
    struct mirror mirror;
    struct progress *progress;
    struct stream *next_unflushed;
    bool unflushed;
    int64_t inherited; /* bytes that were there before an append */
    int64_t last_cut;  /* the length that stream_truncate has left, or 0 */
    bool doubts_inherited;
    bool short_pieces; /* for bytes that readers will want in parts */
    bool new_piece;    /* the next byte starts one */
    int gaps;          /* between pieces, left by the program's own writes */
};

static inline int64_t stream_chunk_start(const struct stream *stream, int64_t chunk)
{
    return stream->start + chunk * stream->stride;
}

/* The cursor as an offset in the physical file, and in the joined stream. */
static inline int64_t stream_position(const struct stream *stream)
{
    return stream_chunk_start(stream, stream->chunk) + stream->offset;
}

static inline int64_t stream_tell(const struct stream *stream)
{
    return stream->base + stream->offset;
}

static inline int64_t stream_fill(const struct stream *stream)
{
    return stream->contents.fills[stream->chunk];
}

/* Where the current chunk's data ends. For a writer that is the stream's length. */
static inline int64_t stream_end(const struct stream *stream)
{
    return stream->base + stream_fill(stream);
}

/* For a reader that looks elsewhere in the stream, and then puts the cursor back. */
struct cursor {
    int chunk;
    int64_t offset, base;
    bool failed, astray;
};

static inline struct cursor stream_cursor(const struct stream *stream)
{
    return (struct cursor){stream->chunk, stream->offset, stream->base, stream->failed,
                           stream->astray};
}

void stream_return(struct stream *stream, struct cursor cursor);

/* stream.c */
int stream_settle(struct stream *stream);
int stream_present(struct stream *stream);

/* In place of stream_settle, once the program has closed what was exported to it. */
int stream_settle_closed(struct stream *stream);
int stream_copy(struct stream *copy, const struct stream *stream, struct channel *channel);
void stream_free(struct stream *stream);

/* A leader's view of a slot. It borrows the slot's contents, and is not to be freed. */
struct stream stream_of_slot(struct channel *channel, const struct index *index, int slot);

/* write.c */

/* Makes room for `size` bytes in one run, in a new chunk if need be. */
int stream_make_room(struct stream *stream, int64_t size);

/* Writes at the cursor, filling each chunk and carrying on in the next. */
int stream_write(struct stream *stream, const void *data, int64_t size);

/* Comes before every write, and refuses one of the other kind than the stream has. */
int stream_choose_framing(struct stream *stream, enum framing framing);

/* Accounts for bytes that fit at the cursor and that reach the file some other way. */
int stream_advance(struct stream *stream, const void *data, int64_t size);

/* Puts the cursor at the end of what the stream holds. */
void stream_go_to_end(struct stream *stream);
int stream_truncate(struct stream *stream, int64_t length);

/* The program has left the position at `offset` in the current chunk. */
int stream_follow_writer(struct stream *stream, int64_t offset);

/* read.c */

int refuse_out_of_reach(const struct stream *stream);

/* The same if it is, and then notes that the stream was missed. */
int stream_check_in_reach(struct stream *stream);

/* Loads the checksums, if the open has left that for later. The reads here do so by themselves. */
int stream_load_pieces(struct stream *stream);

/* Reads from the cursor on; `*done` falls short at the end of the stream and at an error. */
int stream_read(struct stream *stream, void *data, int64_t size, int64_t *done);
int stream_follow_reader(struct stream *stream, int64_t position);

/* Reads all of the stream, leaving the cursor alone. With `on_damage`, it goes on after an error.
 */
int stream_verify(struct stream *stream, void on_damage(void *, sion_int64, sion_int64),
                  void *context);

/* cold.c. A hint for the current stream, which is settled: it will be read once, and by nobody
 * else. */
void stream_expect_one_pass(struct stream *stream);

/* seek.c, for reading */
void stream_next_chunk(struct stream *stream);
void stream_resume(struct stream *stream); /* moves on if the chunk is used up and not the last */
int stream_length(struct stream *stream, int64_t *length);
int stream_seek(struct stream *stream, int chunk, int64_t offset);

/* To a byte of the joined stream. Between two chunks, that is the end of the earlier or the start
 * of the later one. */
enum side { EARLIER, LATER };
int stream_seek_joined(struct stream *stream, int64_t at, enum side side);

#endif
