/* Writing progress records. The old record stays whole until the new one is. */
#include "stream/progress.h"

#include "format/crc.h"

static struct row row_of(const struct stream *stream)
{
    return (struct row){stream->start, stream->stride, stream->capacity};
}

static int write_along(const struct stream *stream, int64_t base, int64_t offset,
                       const struct buffer *bytes)
{
    const struct part *part = &stream->channel->part;
    int err = buffer_status(bytes);
    for (int64_t done = 0, step; !err && done < (int64_t)bytes->size; done += step) {
        step = (int64_t)bytes->size - done;
        int64_t at = progress_locate(row_of(stream), base, offset + done, &step);
        err = at < 0 ? fail_in(part->path, EFBIG, "no room for a progress record")
                     : part_write(part, bytes->data + done, step, at);
    }
    return err;
}

int progress_erase(const struct part *part, struct row row, struct progress_place place,
                   int64_t end)
{
    static const char zeros[16 * KiB];
    int err = 0;
    for (int64_t done = 0, step; !err && done < place.size; done += step) {
        if (place.base + done / row.capacity >= end)
            break;
        step = min64(place.size - done, sizeof zeros);
        int64_t at = progress_locate(row, place.base, done, &step);
        err = part_write(part, zeros, step, at);
    }
    return err;
}

/* Brings the record that `progress` describes up to so many fills and pieces, and writes its head.
 */
static int extend(const struct stream *stream, struct progress *progress, int fills, int64_t pieces)
{
    const struct channel *channel = stream->channel;
    struct progress_head *head = &progress->head;
    struct buffer entries = {0}, bytes = {0};
    for (; progress->fills < fills; progress->fills++)
        progress_put_fill(&entries, stream->contents.fills[progress->fills]);
    for (; progress->pieces < pieces; progress->pieces++)
        progress_put_piece(&entries, &stream->contents.pieces[progress->pieces]);
    int err = write_along(stream, progress->place.base, progress->place.size, &entries);

    progress->place.size += (int64_t)entries.size;
    head->entries += (int64_t)entries.size / PROGRESS_ENTRY;
    head->entries_crc = crc32c(head->entries_crc, entries.data, entries.size);
    head->sequence++;
    progress_put_head(&bytes, head, channel->mark, row_of(stream), progress->place.base);
    if (!err)
        err = part_barrier(&channel->part, channel->durable);
    if (!err)
        err = write_along(stream, progress->place.base, head->sequence % 2 * PROGRESS_HEAD, &bytes);
    if (!err)
        err = part_barrier(&channel->part, channel->durable);
    buffer_free(&entries);
    buffer_free(&bytes);
    return err;
}

/* Writes the record anew from chunk `lowest` on, clear of the old one. */
static int move(struct stream *stream, int64_t lowest, int fills, int64_t pieces)
{
    struct progress *progress = stream->progress;
    struct progress_place old = progress->place;
    int64_t span = divide_up(PROGRESS_HEADS + (fills + pieces) * PROGRESS_ENTRY, stream->capacity);
    int64_t base = 1, old_end = old.base + divide_up(old.size, stream->capacity);
    while (base < lowest || (base < old_end && base + span > old.base))
        base *= 2;

    progress->place = (struct progress_place){base, PROGRESS_HEADS};
    progress->head.entries = progress->pieces = progress->fills = 0;
    progress->head.entries_crc = 0;
    const struct part *part = &stream->channel->part;
    int err = extend(stream, progress, fills, pieces);
    return err ? err : progress_erase(part, row_of(stream), old, INT64_MAX);
}

/* Takes the stream's present end into the head, and gives the number of finished pieces. */
static int64_t note_end(const struct stream *stream)
{
    const struct contents *contents = &stream->contents;
    const struct piece *last = contents->npieces ? &contents->pieces[contents->npieces - 1] : NULL;
    stream->progress->head.last_fill = stream_fill(stream);
    stream->progress->head.last_piece = last ? *last : (struct piece){0};
    return max64(0, contents->npieces - 1);
}

int progress_flush(struct stream *stream, int64_t clear_of)
{
    int err = channel_flush(stream->channel);
    if (err || !stream->channel->mark ||
        (!stream->progress && !stream->base && !stream_fill(stream)))
        return err;
    if (stream->progress)
        return extend(stream, stream->progress, stream->chunk, note_end(stream));
    err = ALLOCATE(stream->progress, 1);
    int64_t lowest = max64(stream->chunk + 1, (clear_of - stream->start) / stream->stride + 1);
    return err ? err : move(stream, lowest, stream->chunk, note_end(stream));
}

int progress_make_way(struct stream *stream)
{
    const struct progress *progress = stream->progress;
    if (!progress || progress->place.base > stream->chunk + 1)
        return 0;
    return move(stream, stream->chunk + 2, progress->fills, progress->pieces);
}

int progress_cut(struct stream *stream)
{
    const struct progress *progress = stream->progress;
    if (!progress || progress->fills < stream->chunk ||
        (progress->fills == stream->chunk && progress->head.last_fill <= stream_fill(stream)))
        return 0;
    /* Beyond the data that the old record vouches for. */
    int err = channel_flush(stream->channel);
    return err ? err : move(stream, progress->fills + 1, stream->chunk, note_end(stream));
}

int progress_rewrite(struct stream *stream)
{
    if (!stream->progress)
        return 0;
    int err = channel_flush(stream->channel);
    return err ? err : move(stream, stream->chunk + 1, stream->chunk, note_end(stream));
}
