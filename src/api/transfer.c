/* Writing, reading and seeking. A small transfer that fits the channel's window is done here with
 * a comparison and a copy; everything else takes the long way. */
#include "api/call.h"

#include "array/cut.h"
#include "sion_generic.h"

static __attribute__((noinline)) size_t write_items(const void *data, size_t size, size_t nitems,
                                                    int sid, bool merges)
{
    struct container *container;
    int64_t bytes = 0;
    int err = call_begin(sid, A_WRITER | (merges ? 0 : MAY_RECORD), &container);
    if (!err)
        err = count_bytes(data, size, nitems, &bytes);
    if (container && merges && !is_inherited(container))
        err = container_merge(container, err, data, bytes);
    else if (container && !err)
        err = (container->recorder ? record_bytes : container_write)(container, data, bytes);
    return call_end_transfer(container, err, bytes ? (int64_t)nitems : 0);
}

size_t sion_fwrite(const void *data, size_t size, size_t nitems, int sid)
{
    struct container *container = handle_find(sid);
    size_t bytes;
    if (container && data && !__builtin_mul_overflow(size, nitems, &bytes) &&
        channel_try_write(container->channel, data, bytes))
        return nitems;
    return write_items(data, size, nitems, sid, false);
}

size_t sion_coll_fwrite(const void *data, size_t size, size_t nitems, int sid)
{
    const struct container *container = handle_find(sid);
    if (container && container->mode.merge)
        return write_items(data, size, nitems, sid, true);
    return sion_fwrite(data, size, nitems, sid);
}

static __attribute__((noinline)) size_t read_items(void *data, size_t size, size_t nitems, int sid)
{
    struct container *container;
    int64_t bytes = 0, done = 0;
    int err = call_begin(sid, A_READER, &container);
    if (!err)
        err = count_bytes(data, size, nitems, &bytes);
    if (!err && bytes)
        err = stream_read(container->current, data, bytes, &done);
    /* The items that came before an error are good, but a failed call never gives them all. */
    size_t items = done ? done / size : 0;
    return call_end_transfer(container, err, 1) || items < nitems ? items : 0;
}

size_t sion_fread(void *data, size_t size, size_t nitems, int sid)
{
    struct container *container = handle_find(sid);
    size_t bytes;
    if (container && data && !__builtin_mul_overflow(size, nitems, &bytes) &&
        channel_try_read(container->channel, data, bytes))
        return nitems;
    return read_items(data, size, nitems, sid);
}

size_t sion_coll_fread(void *data, size_t size, size_t nitems, int sid)
{
    return sion_fread(data, size, nitems, sid);
}

int sion_ensure_free_space(int sid, sion_int64 bytes)
{
    struct container *container = handle_find(sid);
    if (container && container->mode.writes && bytes > 0 &&
        (size_t)bytes <= channel_window_left(container->channel))
        return SION_SUCCESS;
    int err = call_begin(sid, A_WRITER | MAY_RECORD, &container);
    if (!err && bytes < 0)
        err = refuse("cannot make room for %lld bytes", bytes);
    if (!err)
        err = (container->recorder ? record_room : container_make_room)(container, bytes);
    return (int)call_end_transfer(container, err, SION_SUCCESS);
}

int sion_feof(int sid)
{
    struct container *container = handle_find(sid);
    if (container && container->mode.reads && channel_window_left(container->channel))
        return 0;
    int err = call_begin(sid, A_READER, &container);
    /* After an error nothing more comes, and a loop that waits for the end must end. */
    if (err)
        return (int)call_end(container, err, 0, container ? 1 : -1);
    struct stream *stream = container->current;
    bool used_up = stream->offset >= stream_fill(stream);
    bool end = stream->failed || (used_up && stream->chunk + 1 == stream->contents.chunks);
    if (used_up && !end)
        stream_next_chunk(stream);
    return (int)call_end(container, 0, end, 1);
}

int sion_flush(int sid)
{
    struct container *container = handle_find(sid);
    bool writes = container && container->mode.writes && container->current;
    int err = call_begin(sid, writes ? A_WRITER : ANY_HANDLE, &container);
    if (!err && writes)
        err = container_flush(container);
    return call_status(container, err);
}

int sion_truncate(int sid, sion_int64 length)
{
    struct container *container;
    int err = call_begin(sid, A_WRITER, &container);
    if (!err && !container->mode.appends)
        err = refuse("only a handle that appends can cut a stream");
    if (!err)
        err = check_cut(container->current, length);
    return call_status(container, err ? err : stream_truncate(container->current, length));
}

static int find_stream(const struct container *container, int rank, struct stream **stream)
{
    bool alone = container->kind == PARALLEL || container->kind == ONE_RANK;
    struct stream *own = container->current;
    if (rank == SION_CURRENT_RANK || (alone && (rank == own->slot || rank == own->label)))
        *stream = own;
    else
        *stream = container_find(container, rank);
    return *stream ? 0 : refuse("task %d is not among the streams of this handle", rank);
}

static int move_cursor(struct stream *stream, bool switched, int chunk, int64_t pos)
{
    if (chunk == SION_ABSOLUTE_POS)
        return stream_seek_joined(stream, pos, EARLIER);
    if (chunk == SION_END_POS) {
        int64_t length;
        int err = stream_length(stream, &length);
        if (!err && (pos > 0 || pos < -length))
            err = refuse("task %d has %" PRId64 " bytes, so no position %" PRId64 " from its end",
                         stream->task, length, pos);
        return err ? err : stream_seek_joined(stream, length + pos, LATER);
    }
    if (chunk != SION_CURRENT_BLK || pos != SION_CURRENT_POS)
        return stream_seek(stream, chunk == SION_CURRENT_BLK ? stream->chunk : chunk,
                           pos == SION_CURRENT_POS ? stream->offset : pos);
    if (switched)
        stream_resume(stream);
    return 0;
}

int sion_seek_fp(int sid, int rank, int chunk, sion_int64 pos, FILE **fileptr)
{
    struct container *container;
    struct stream *stream = NULL;
    int err = call_begin(sid, A_STREAM, &container);
    if (!err)
        err = find_stream(container, rank, &stream);
    if (!err && container->mode.writes && (chunk != SION_CURRENT_BLK || pos != SION_CURRENT_POS))
        err = refuse("a writer can only resume a stream, with SION_CURRENT_BLK, SION_CURRENT_POS");
    if (err)
        return call_status(container, err);

    bool switched = stream != container->current;
    stream->astray = false;
    err = container_select(container, stream);
    if (!err)
        err = export_if_asked(container, fileptr);
    if (fileptr && (!err || err == -E_OUT_OF_REACH))
        *fileptr = file_for_program(container, err);
    if (!err && container->mode.reads)
        err = move_cursor(stream, switched, chunk, pos);
    return call_status(container, err);
}

int sion_seek(int sid, int rank, int chunk, sion_int64 pos)
{
    return sion_seek_fp(sid, rank, chunk, pos, NULL);
}
