/* Writing and reading the runs of a compressed box. */
#include "array/frames.h"

static char *room_for(struct buffer *buffer, int64_t size)
{
    buffer->size = 0;
    buffer->failed = false;
    return buffer_extend(buffer, size);
}

int frame_make(struct frame_writer *writer, enum codec codec, int type, struct reader run,
               struct reader *stored)
{
    char *frame = room_for(&writer->frame, (int64_t)run.left);
    if (!frame)
        return out_of_memory();
    int64_t size = codec_compress(codec, element_size(type), run.next, (int64_t)run.left, frame);
    *stored = size ? (struct reader){.next = frame, .left = size} : run;
    return 0;
}

int frame_write(struct frame_writer *writer, struct stream *stream, struct reader stored)
{
    put64(&writer->table, stream_end(stream));
    bool apart = stored.left >= SEPARATE_DATA;
    int err = keys_begin_record(stream, FRAME_KEY, (int64_t)stored.left, apart);
    if (err)
        return err;
    err = stream_write(stream, stored.next, (int64_t)stored.left);
    keys_end_record(stream, apart);
    return as_loss(err);
}

int frames_end(struct frame_writer *writer, const struct stream *stream)
{
    put64(&writer->table, stream_tell(stream));
    return buffer_status(&writer->table);
}

int frames_write_table(struct frame_writer *writer, struct stream *stream)
{
    uint64_t *table = (void *)writer->table.data, at = stream_tell(stream) + RECORD_HEAD;
    for (size_t i = 0; i < writer->table.size / sizeof *table; i++)
        table[i] = ordered64(at - ordered64(table[i], false), false);
    return keys_write(stream, DATA_KEY, table, (int64_t)writer->table.size);
}

static int read_at(struct stream *stream, int64_t at, void *to, int64_t size)
{
    int err = stream_seek_joined(stream, at, LATER);
    return err ? err : stream_read(stream, to, size, &(int64_t){0});
}

static int damaged_run(struct framed_box from, int64_t number)
{
    return damaged(from.stream->channel->part.path,
                   "damaged array at byte %" PRId64 " of task %d: its compressed part %" PRId64
                   " is unsound",
                   from.box->at, from.stream->task, number);
}

/* Finds the value of a run's record. The table and the record's head must agree. */
static int locate(struct framed_box from, int64_t number, int64_t *at, int64_t *size)
{
    uint64_t table[2] = {0};
    int err = read_at(from.stream, from.box->at + 8 * number, table, sizeof table);
    uint64_t start = ordered64(table[0], false), end = ordered64(table[1], false);
    if (err || start > (uint64_t)from.box->at || end >= start || start - end <= RECORD_HEAD)
        return err ? err : damaged_run(from, number);
    struct keyval_record record = {0};
    err = keys_read_head(from.stream, from.box->at - (int64_t)start, from.box->at, &record);
    if (!err && (record.key != FRAME_KEY || record.length != (int64_t)(start - end) - RECORD_HEAD))
        err = damaged_run(from, number);
    *at = record.at;
    *size = record.length;
    return err;
}

static int expand(struct frame_cache *cache, struct framed_box from, int64_t number, int64_t size,
                  char *to)
{
    int64_t at = 0, stored = 0;
    int err = locate(from, number, &at, &stored);
    if (err)
        return err;
    if (stored >= size)
        return stored == size ? read_at(from.stream, at, to, size) : damaged_run(from, number);
    char *frame = room_for(&cache->frame, stored);
    if ((err = frame ? read_at(from.stream, at, frame, stored) : out_of_memory()))
        return err;
    enum codec codec = codec_of_frame(frame, stored);
    err = codec ? codec_check_built(codec) : damaged_run(from, number);
    return err || codec_expand(frame, stored, to, size) ? err : damaged_run(from, number);
}

static int expand_into_cache(struct frame_cache *cache, struct framed_box from, int64_t number,
                             int64_t size)
{
    if (cache->stream == from.stream && cache->box_at == from.box->at && cache->number == number)
        return 0;
    char *run = room_for(&cache->run, size);
    int err = run ? expand(cache, from, number, size, run) : out_of_memory();
    cache->stream = err ? NULL : from.stream;
    cache->box_at = from.box->at;
    cache->number = number;
    return err;
}

int frames_read(struct frame_cache *cache, struct framed_box from, int64_t offset, int64_t size,
                char *to)
{
    int64_t usual = run_size(from.type);
    int err = 0;
    for (int64_t end = offset + size, step; !err && offset < end; offset += step, to += step) {
        int64_t number = offset / usual, length = min64(usual, from.bytes - number * usual);
        step = min64(end - offset, length - offset % usual);
        if (step == length)
            err = expand(cache, from, number, length, to);
        else if (!(err = expand_into_cache(cache, from, number, length)))
            memcpy(to, cache->run.data + offset % usual, step);
    }
    return err;
}

int frames_measure(struct framed_box from, int64_t *stored)
{
    int64_t at = 0, size;
    int err = locate(from, 0, &at, &size);
    *stored = from.box->at - at + frame_table_size(from.type, from.bytes);
    return err;
}

void frame_cache_free(struct frame_cache *cache)
{
    buffer_free(&cache->run);
    buffer_free(&cache->frame);
}
