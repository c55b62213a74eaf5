/* Finding a stream's entries: in its summary if it ends with one, else record by record. */
#include "array/entries.h"

#include "array/frames.h"

/* The last record of a stream with a summary. It holds its own offset and that of the summary. */
enum { FOOTER_VALUE = 16, FOOTER = RECORD_HEAD + FOOTER_VALUE };

void entry_put(struct buffer *entries, const struct entry *entry)
{
    put32(entries, entry->task);
    put32(entries, entry->is_attribute);
    put64(entries, entry->at);
    put32(entries, entry->body.left);
    put(entries, entry->body.next, entry->body.left);
}

struct entry entry_take(struct reader *entries)
{
    struct entry entry = {.task = take32(entries)};
    entry.is_attribute = take32(entries);
    entry.at = take64(entries);
    size_t size = (uint32_t)take32(entries);
    entry.body.next = view(entries, size);
    entry.body.left = entries->failed ? 0 : size;
    return entry;
}

static int load_value(struct stream *stream, const struct keyval_record *record, int64_t most,
                      struct buffer *value)
{
    int64_t size = min64(record->length, most), done;
    value->size = 0;
    int err = buffer_extend(value, size) ? stream_seek_joined(stream, record->at, LATER)
                                         : out_of_memory();
    return err ? err : stream_read(stream, value->data, size, &done);
}

/* Adds an entry whose data, if it has any, must have from `least` to `most` bytes. */
static int add_checked(const struct stream *stream, struct entry entry, int64_t least, int64_t most,
                       struct buffer *entries)
{
    struct reader body = entry.body;
    struct description it = {0};
    int64_t size = 0;
    int err = entry.is_attribute ? attribute_take(&body, &(struct attribute){0})
                                 : description_take(&body, &it, &size);
    if (!err && it.compressed)
        size = frame_table_size(it.type, size);
    if (!err && !entry.is_attribute && (size < least || size > most))
        err = refuse("its data is missing, or of another size");
    if (err) {
        struct error why = error_take();
        bool too_new = why.cause == SION_CAUSE_TOO_NEW;
        return fail_in(stream->channel->part.path, too_new ? E_TOO_NEW : E_DAMAGED,
                       "%s array at byte %" PRId64 " of task %d: %.400s",
                       too_new ? "unreadable" : "damaged", entry.at, stream->task, why.text);
    }
    entry.task = stream->task;
    entry_put(entries, &entry);
    return 0;
}

static int scan_records(struct stream *stream, int64_t end, struct buffer *value,
                        struct buffer *entries)
{
    int err = 0;
    for (int64_t at = 0; !err && at < end;) {
        struct keyval_record record = {0}, data = {0};
        err = keys_read_head(stream, at, end, &record);
        at = record.at + record.length;
        bool is_attribute = record.key == ATTRIBUTE_KEY;
        if (err || (!is_attribute && record.key != DESCRIPTION_KEY))
            continue;
        err =
            load_value(stream, &record, is_attribute ? MAX_ATTRIBUTE : MAX_DESCRIPTION + 1, value);
        if (!err && !is_attribute && at < end)
            err = keys_read_head(stream, at, end, &data);
        int64_t size = data.key == DATA_KEY ? data.length : -1;
        struct entry entry = {0, is_attribute, size < 0 ? record.at : data.at, reader_of(value)};
        if (!err)
            err = add_checked(stream, entry, size, size, entries);
    }
    return err;
}

/* Leaves the summary's key 0 if the stream does not end with one, as after an append. */
static int find_summary(struct stream *stream, int64_t end, struct keyval_record *summary)
{
    /* A footer has a checksum of its own. Other bytes would cost a whole piece to look at. */
    const struct contents *contents = &stream->contents;
    if (end < FOOTER ||
        (contents->npieces && contents->pieces[contents->npieces - 1].length > FOOTER))
        return 0;
    uint64_t footer[FOOTER / 8];
    int64_t done;
    int err = stream_seek_joined(stream, end - FOOTER, LATER);
    if (!err)
        err = stream_read(stream, footer, FOOTER, &done);
    if (err || ordered64(footer[0], stream->channel->big_endian) != FOOTER_KEY ||
        (int64_t)ordered64(footer[2], false) != end - FOOTER)
        return err;
    uint64_t at = ordered64(footer[3], false);
    return at < (uint64_t)end ? keys_read_head(stream, (int64_t)at, end, summary) : 0;
}

static int scan_summary(struct stream *stream, const struct keyval_record *summary,
                        struct buffer *value, struct buffer *entries)
{
    int err = load_value(stream, summary, summary->length, value);
    for (struct reader rest = reader_of(value); !err && rest.left && !rest.failed;) {
        struct entry entry = entry_take(&rest);
        err = add_checked(stream, entry, 0, entry.at < 0 ? -1 : summary->at - entry.at, entries);
    }
    return err;
}

int entries_scan(struct stream *stream, struct buffer *entries)
{
    struct cursor cursor = stream_cursor(stream);
    struct keyval_record summary = {0};
    struct buffer value = {0};
    int64_t end;
    int err = stream_length(stream, &end);
    if (!err && !(err = stream_load_pieces(stream)))
        err = find_summary(stream, end, &summary);
    if (!err)
        err = summary.key == SUMMARY_KEY ? scan_summary(stream, &summary, &value, entries)
                                         : scan_records(stream, end, &value, entries);
    buffer_free(&value);
    stream_return(stream, cursor);
    return err;
}

int entries_store(struct stream *stream, const struct buffer *entries)
{
    int64_t at = stream_end(stream);
    stream->new_piece = true;
    int err = keys_write(stream, SUMMARY_KEY, entries->data, (int64_t)entries->size);
    uint64_t footer[] = {ordered64(stream_tell(stream), false), ordered64(at, false)};
    stream->new_piece = true;
    return err ? err : keys_write(stream, FOOTER_KEY, footer, FOOTER_VALUE);
}
