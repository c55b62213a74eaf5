/* What is not an array goes to the group /streams, a dataset of bytes for each task. Of a key-value
 * stream that holds the values, and a table beside it says where each record is. */
#include <string.h>

#include "../common/copy.h"
#include "../common/records.h"
#include "export.h"

struct row {
    uint64_t key, offset, length;
};

/* A dataset of one dimension that is filled from front to back. Calls to HDF5 are too slow to make
 * one for each record, hence the buffer. */
struct column {
    struct sink sink;
    hid_t dataset, type;
    size_t item_size, held;
    hsize_t stored; /* items */
    char buffer[8192 * sizeof(struct row)];
};

static bool column_flush(struct column *column)
{
    hsize_t start = column->stored, count = column->held / column->item_size;
    column->stored += count;
    column->held = 0;
    return !count || dataset_write(column->dataset, column->type, &start, &count, column->buffer);
}

static bool column_append(struct sink *sink, const void *data, size_t size)
{
    struct column *column = (struct column *)sink;
    for (const char *next = data; size > 0;) {
        size_t room = sizeof column->buffer - column->held, step = size < room ? size : room;
        memcpy(column->buffer + column->held, next, step);
        column->held += step;
        next += step;
        size -= step;
        if (step == room && !column_flush(column))
            return false;
    }
    return true;
}

static bool column_open(struct column *column, hid_t group, int task, const char *suffix,
                        hsize_t items)
{
    char name[32];
    snprintf(name, sizeof name, "%05d%s", task, suffix);
    column->sink.write = column_append;
    column->stored = column->held = 0;
    column->item_size = H5Tget_size(column->type);
    column->dataset = dataset_create(group, name, column->type, 1, &items, H5P_DEFAULT);
    return column->dataset >= 0;
}

static bool column_close(struct column *column, bool ok)
{
    return release(column->dataset, ok && column_flush(column));
}

struct streams {
    hid_t file;
    hid_t group; /* made when it is first needed */
    struct column bytes, rows;
    hsize_t nbytes, nrows; /* of the current task, so far */
};

static bool need_group(struct streams *out)
{
    char path[MAX_H5_PATH] = "streams";
    if (out->group < 0 && path_make_unique(out->file, path))
        out->group = H5Gcreate2(out->file, path, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    return out->group >= 0;
}

static bool export_plain(const struct input *in, int task, struct streams *out)
{
    return need_group(out) &&
           column_open(&out->bytes, out->group, task, "", (hsize_t)input_length(in, task)) &&
           column_close(&out->bytes, copy_stream(in, task, &out->bytes.sink));
}

static bool count_record(const struct input *in, int task, const struct record_head *head,
                         void *context)
{
    struct streams *out = context;
    if (!record_holds_array(head)) {
        out->nrows++;
        out->nbytes += (hsize_t)head->length;
    }
    return records_skip_value(in, task, head);
}

static bool copy_record(const struct input *in, int task, const struct record_head *head,
                        void *context)
{
    struct streams *out = context;
    if (record_holds_array(head))
        return records_skip_value(in, task, head);
    struct row row = {head->key, out->nbytes, (uint64_t)head->length};
    out->nbytes += row.length;
    return column_append(&out->rows.sink, &row, sizeof row) &&
           copy_bytes(in, task, head->length, &out->bytes.sink);
}

static bool export_records(const struct input *in, int task, struct streams *out)
{
    out->nbytes = out->nrows = 0;
    if (!records_visit(in, task, count_record, out))
        return false;
    if (out->nrows == 0)
        return true;
    if (!need_group(out) || !column_open(&out->bytes, out->group, task, "", out->nbytes))
        return false;
    out->nbytes = 0;
    bool ok = column_open(&out->rows, out->group, task, "_records", out->nrows) &&
              column_close(&out->rows, records_visit(in, task, copy_record, out));
    return column_close(&out->bytes, ok);
}

bool export_streams(const struct input *in, hid_t file)
{
    static const char *const members[] = {"key", "offset", "length", NULL};
    static struct streams out; /* too large for the stack */
    out.file = file;
    out.group = H5I_INVALID_HID;
    out.bytes.type = H5T_NATIVE_UINT8;
    out.rows.type = compound_create(H5T_NATIVE_UINT64, members);

    bool ok = out.rows.type >= 0;
    for (int task = 0; ok && task < in->ntasks; task++)
        ok = (in->keyval ? export_records : export_plain)(in, task, &out);
    if (out.group >= 0)
        ok = release(out.group, ok);
    return release(out.rows.type, ok);
}
