/* A box goes from the program's buffer to the stream in parts that stay in the cache. */
#include "array/write.h"

#include "array/compare.h"
#include "array/judge.h"

#define PART (512 * KiB)
#define PACKING_STEP (32 * KiB)

/* What compression adds to a box of one run. */
enum { FRAMING = 2 * RECORD_HEAD };

/* With fewer entries, a scan is as quick as a summary. */
enum { MANY_ENTRIES = 16 };

/* What a writer keeps with its handle. */
struct writer {
    struct buffer entries; /* if the close needs them */
    int64_t count;
    struct buffer record, packed;
    struct frame_writer frames;
    struct waiting_lists lists;

    /* The box that is being written. */
    struct description description;
    int64_t size, left; /* in bytes; the second have not been given yet */
    bool is_raw;        /* its data record has been begun */
    struct buffer run;  /* the bytes that are to be compressed next */
};

static void writer_free(void *attachment)
{
    struct writer *writer = attachment;
    buffer_free(&writer->entries);
    buffer_free(&writer->record);
    buffer_free(&writer->packed);
    buffer_free(&writer->run);
    buffer_free(&writer->frames.frame);
    buffer_free(&writer->frames.table);
    lists_free(&writer->lists);
    free(writer);
}

static int begin_record(struct container *container, struct writer **writer)
{
    container->free_attachment = writer_free;
    int err =
        container->attachment ? 0 : allocate((void *)&container->attachment, 1, sizeof **writer);
    if ((*writer = container->attachment))
        (*writer)->record.size = 0;
    return err;
}

int waiting_lists_of(struct container *container, struct waiting_lists **lists)
{
    struct writer *writer;
    int err = begin_record(container, &writer);
    *lists = err ? NULL : &writer->lists;
    return err;
}

/* A summary changes what a stream holds, so only the open that exists for arrays writes one. */
static bool wants_summary(const struct container *container)
{
    return container->mode.any_size && !container->mode.appends;
}

/* Writes what has been put in the writer's record. A box's data must come next. */
static int write_record(struct container *container, struct writer *writer, uint64_t key)
{
    struct stream *stream = container->current;
    int err = buffer_status(&writer->record);
    if (!err)
        err = keys_write(stream, key, writer->record.data, (int64_t)writer->record.size);
    if (err || !(container->mode.complete || wants_summary(container)))
        return err;
    bool is_attribute = key == ATTRIBUTE_KEY;
    int64_t at = stream_tell(stream) + (is_attribute ? -(int64_t)writer->record.size : RECORD_HEAD);
    entry_put(&writer->entries,
              &(struct entry){stream->task, is_attribute, at, reader_of(&writer->record)});
    writer->count++;
    return buffer_status(&writer->entries);
}

int attribute_write(struct container *container, const struct attribute *attribute)
{
    struct writer *writer;
    int err = begin_record(container, &writer);
    if (err)
        return err;
    attribute_put(&writer->record, attribute);
    return write_record(container, writer, ATTRIBUTE_KEY);
}

/* Hands out the bytes of a box in order, packing them if they are not in one run already. */
struct packer {
    const struct view *view;
    bool is_packed;
    struct slices slices;
    struct buffer *room;
    int64_t given; /* bytes of the view if it is packed, else of the room */
};

static int next_bytes(struct packer *packer, int64_t size, const char **bytes)
{
    struct buffer *room = packer->room;
    struct region slice;
    if (!packer->is_packed && (int64_t)room->size - packer->given < size) {
        room->size -= packer->given;
        if (packer->given)
            memmove(room->data, room->data + packer->given, room->size);
        packer->given = 0;
        while ((int64_t)room->size < size && next_slice(&packer->slices, &slice)) {
            int64_t element = view_element_size(packer->view);
            struct view packed =
                view_of(&slice, element, buffer_extend(room, region_elements(&slice) * element));
            if (!packed.data)
                return out_of_memory();
            view_copy(&packed, packer->view, &slice);
        }
    }
    *bytes = (packer->is_packed ? packer->view->data : room->data) + packer->given;
    packer->given += size;
    return 0;
}

static struct packer packer_for(const struct view *view, struct buffer *room)
{
    struct region box;
    int64_t size = view_bounds(view, NULL, &box) * view_element_size(view);
    struct view stored = view_of(&box, view_element_size(view), NULL);
    room->size = 0;
    room->failed = false;
    return (struct packer){view, !size || view_span(view, &box) == size,
                           slices_of(view, &box, &stored, PACKING_STEP), room, 0};
}

static int write_description(struct container *container, struct writer *writer)
{
    description_put(&writer->record, &writer->description);
    return write_record(container, writer, DESCRIPTION_KEY);
}

static int add_raw(struct stream *stream, const struct writer *writer, const void *bytes,
                   int64_t size)
{
    bool apart = writer->size >= SEPARATE_DATA;
    stream->short_pieces = apart;
    int err = stream_write(stream, bytes, size);
    stream->short_pieces = false;
    if (err || !writer->left)
        keys_end_record(stream, apart);
    return as_loss(err);
}

static int begin_raw(struct container *container, struct writer *writer)
{
    int err = write_description(container, writer);
    writer->is_raw = true;
    return err ? err
               : as_loss(keys_begin_record(container->current, DATA_KEY, writer->size,
                                           writer->size >= SEPARATE_DATA));
}

/* A box of one run that does not shrink is stored as it is. */
static int add_run(struct container *container, struct writer *writer, struct reader run)
{
    struct stream *stream = container->current;
    struct reader stored;
    int err =
        frame_make(&writer->frames, container->mode.codec, writer->description.type, run, &stored);
    if (!err && (int64_t)run.left == writer->size && (int64_t)stored.left + FRAMING >= writer->size)
        return (err = begin_raw(container, writer))
                   ? err
                   : add_raw(stream, writer, run.next, writer->size);
    writer->description.compressed = true;
    if (err || (err = frame_write(&writer->frames, stream, stored)) || writer->left)
        return err;
    if (!(err = frames_end(&writer->frames, stream)) &&
        !(err = write_description(container, writer)))
        err = as_loss(frames_write_table(&writer->frames, stream));
    return err;
}

int box_begin(struct container *container, const struct description *description, int64_t size)
{
    struct writer *writer;
    int err = begin_record(container, &writer);
    if (err)
        return err;
    writer->description = *description;
    writer->size = writer->left = size;
    writer->is_raw = writer->run.failed = writer->frames.table.failed = false;
    writer->run.size = writer->frames.table.size = 0;
    if (size && container->mode.codec)
        return 0;
    err = begin_raw(container, writer);
    return err || size ? err : add_raw(container->current, writer, NULL, 0);
}

int box_add(struct container *container, const char *bytes, int64_t size)
{
    struct writer *writer = container->attachment;
    struct buffer *run = &writer->run;
    int err = 0;
    if (writer->is_raw) {
        writer->left -= size;
        return add_raw(container->current, writer, bytes, size);
    }
    for (int64_t step; !err && size; bytes += step, size -= step) {
        int64_t lacking =
            min64(writer->left, run_size(writer->description.type) - (int64_t)run->size);
        writer->left -= step = min64(size, lacking);
        if (step == lacking && !run->size) {
            err = add_run(container, writer, (struct reader){.next = bytes, .left = step});
            continue;
        }
        put(run, bytes, step);
        if (!(err = buffer_status(run)) && step == lacking) {
            err = add_run(container, writer, reader_of(run));
            run->size = 0;
        }
    }
    return err;
}

int array_write(struct container *container, const struct description *description,
                const struct view *view)
{
    const struct stream *stream = container->current;
    int64_t size = view_bounds(view, NULL, &(struct region){0}) * view_element_size(view);
    /* A task with no elements may well have given 0 as its chunk size. It has nothing to say. */
    if (!size && !stream->limit)
        return 0;
    int err = box_begin(container, description, size);
    if (err)
        return err;
    struct writer *writer = container->attachment;
    struct packer packer = packer_for(view, &writer->packed);
    while (!err && writer->left) {
        const char *bytes;
        /* Parts end on round offsets of the file, so that the system can use large pages. */
        int64_t step = min64(writer->left, packer.is_packed ? size
                                           : writer->is_raw ? PART - stream_position(stream) % PART
                                                            : run_size(description->type));
        if (!(err = next_bytes(&packer, step, &bytes)))
            err = box_add(container, bytes, step);
    }
    return err;
}

void arrays_put_written(const struct container *container, struct buffer *state)
{
    const struct writer *writer = container->attachment;
    put64(state, writer ? writer->count : 0);
    if (writer)
        put(state, writer->entries.data, writer->entries.size);
}

int arrays_take_written(struct container *container, struct reader state)
{
    struct writer *writer;
    int err = begin_record(container, &writer);
    if (err)
        return err;
    writer->count = take64(&state);
    put(&writer->entries, state.next, state.left);
    return buffer_status(&writer->entries);
}

static int reject(int err, void *unused)
{
    (void)err, (void)unused;
    struct error flaw = error_take();
    return fail(E_REJECTED, "not complete: %.1000s", flaw.text);
}

/* A member's verdict reaches the others in the next exchange, at the latest in the close. */
static int check_complete(struct container *container, int err)
{
    struct writer *writer = container->attachment;
    struct catalog catalog = {0};
    struct zones zones;
    err = catalog_survey(container, err, writer ? &writer->entries : &(struct buffer){0}, &catalog);
    if (!(err = zones_deal(container, container->team, err, &catalog, &zones)))
        err = catalog_judge(&catalog, &zones, reject, NULL);
    if (!container->mode.any_overlaps)
        err = compare_overlaps(container, container->team, err, &zones, reject, NULL);
    zones_free(&zones);
    catalog_clear(&catalog);
    return err;
}

int arrays_finish(struct container *container, int err)
{
    const struct writer *writer = container->attachment;
    if (!err && writer && writer->count >= MANY_ENTRIES && wants_summary(container))
        err = entries_store(container->current, &writer->entries);
    return container->mode.complete ? check_complete(container, err) : err;
}
