/* Writing and reading the list and the note of a staged file. */
#include "commit/staged_file.h"

#include "format/crc.h"

#define NOTE_MAGIC "sion-loc"

struct note {
    char magic[8];
    int64_t identity;
    int64_t list_at, list_size;
    int32_t file, files, tasks, streams;
    uint32_t list_crc, crc;
};

static uint32_t note_crc(const struct note *note)
{
    return crc32c(0, note, offsetof(struct note, crc));
}

int staged_file_seal(const struct container *container, const struct file *file, struct part *part,
                     bool with_data)
{
    struct note note = {.identity = container->overview.identity,
                        .file = file->number,
                        .files = container->overview.files,
                        .tasks = container->overview.tasks};
    struct buffer list = {0};
    memcpy(note.magic, NOTE_MAGIC, sizeof note.magic);
    for_each_stream_in (own, file) {
        struct stream empty = {.task = own->task,
                               .start = header_size(1),
                               .contents = {.fills = &(int64_t){0}, .chunks = 1}};
        const struct stream *stream = with_data ? own : &empty;
        put32(&list, stream->task);
        put64(&list, stream->start);
        put64(&list, stream->stride);
        put64(&list, stream->capacity);
        contents_put(&list, &stream->contents);
        note.list_at =
            max64(note.list_at, stream_chunk_start(stream, stream->chunk) + stream_fill(stream));
        note.streams++;
    }
    note.list_size = (int64_t)list.size;
    note.list_crc = crc32c(0, list.data, list.size);
    note.crc = note_crc(&note);

    int err = first_error(buffer_status(&list), part_reopen(part));
    if (!err)
        err = part_write(part, list.data, list.size, note.list_at);
    if (!err)
        err = part_write(part, &note, sizeof note, 0);
    buffer_free(&list);
    return err;
}

/* All of its data lies before the list. */
static bool is_possible(const struct stream *stream, const struct note *note)
{
    const struct contents *contents = &stream->contents;
    if (stream->task < 0 || stream->task >= note->tasks || stream->start < header_size(1) ||
        stream->start > note->list_at || stream->stride < stream->capacity ||
        contents->chunks < 1 || stream->capacity < 0 ||
        (contents->chunks > 1 &&
         stream->stride > (note->list_at - stream->start) / (contents->chunks - 1)))
        return false;
    for (int chunk = 0; chunk < contents->chunks; chunk++)
        if (contents->fills[chunk] < 0 || contents->fills[chunk] > stream->capacity ||
            contents->fills[chunk] > note->list_at - stream_chunk_start(stream, chunk))
            return false;
    return contents_pieces_fit(contents);
}

static int take_streams(struct staged_file *staged, const struct note *note, struct reader *list)
{
    int err = ALLOCATE(staged->streams, note->streams);
    while (!err && staged->nstreams < note->streams) {
        struct stream *stream = &staged->streams[staged->nstreams++];
        stream->channel = &staged->channel;
        stream->task = take32(list);
        stream->start = take64(list);
        stream->stride = take64(list);
        stream->capacity = take64(list);
        err = contents_take(list, &stream->contents);
        if (!err && !is_possible(stream, note))
            err = damaged(staged->channel.part.path, "damaged: its list of streams is impossible");
    }
    return err;
}

int staged_file_load(struct staged_file *staged, const char *path)
{
    struct source source;
    struct note note = {0};
    *staged = (struct staged_file){0};
    int err = part_open(&staged->channel.part, path, READ_ONLY);
    if (!err)
        err = part_source(&staged->channel.part, &source);
    if (!err)
        err = part_read(&staged->channel.part, &note, sizeof note, 0);
    if (err)
        return err;
    if (memcmp(note.magic, NOTE_MAGIC, sizeof note.magic) != 0 || note.crc != note_crc(&note) ||
        note.list_at < 0 || note.list_size < 0 || note.list_size > source.size - note.list_at ||
        note.streams < 0 || note.streams > note.list_size || note.file < 0 ||
        note.file >= note.files || note.files > note.tasks || note.tasks > MAX_TASKS)
        return damaged(path, "this staged file was never finished, or is damaged");
    staged->identity = note.identity;
    staged->file = note.file;
    staged->tasks = note.tasks;

    struct buffer list = {0};
    err = source_load(&source, &list, note.list_size, note.list_at);
    if (!err && crc32c(0, list.data, list.size) != note.list_crc)
        err = damaged(path, "damaged: its list of streams fails its checksum");
    if (!err)
        err = take_streams(staged, &note, &(struct reader){.next = list.data, .left = list.size});
    buffer_free(&list);
    return err;
}

void staged_file_free(struct staged_file *staged)
{
    for (int i = 0; i < staged->nstreams; i++)
        stream_free(&staged->streams[i]);
    free(staged->streams);
    channel_free(&staged->channel);
}

static bool has_partial_pages(const struct staged_file *staged)
{
    for (const struct stream *it = staged->streams; it < staged->streams + staged->nstreams; it++)
        if (!is_page_aligned(it->start | it->stride | it->capacity))
            return staged->nstreams < staged->tasks;
    return false;
}

/* It verifies what it has copied, so damage on the node never replaces a good container. */
static int copy_streams(struct staged_file *staged, struct part *to, struct drain *drain)
{
    struct extents extents = {0};
    int err = 0;
    for (const struct stream *it = staged->streams; !err && it < staged->streams + staged->nstreams;
         it++)
        err = extents_add_stream(&extents, &it->contents, it->start, it->stride);
    if (!err)
        err = copy_extents(&staged->channel.part, to, &extents, drain_observer(drain));
    for (int i = 0; !err && i < staged->nstreams; i++)
        err = stream_verify(&staged->streams[i], NULL, NULL);
    extents_free(&extents);
    return err;
}

int staged_file_deliver(struct staged_file *staged, const char *target, struct drain *drain)
{
    struct part to = {.writable = true, .shares_pages = has_partial_pages(staged)};
    int32_t *tasks = NULL;
    part_expect(&to, staged->identity);
    /* Its writer may have died before it had closed that file. */
    int err = check_pending(target, staged->identity);
    if (!err && !(err = pending_path(target, &to.path)) && !(err = part_reopen(&to)) &&
        !(err = copy_streams(staged, &to, drain)))
        err = part_sync(&to);
    err = first_error(err, part_close(&to));
    if (!err && !(err = path_sync_name(to.path)))
        err = ALLOCATE(tasks, staged->nstreams);
    for (int i = 0; !err && i < staged->nstreams; i++)
        tasks[i] = staged->streams[i].task;
    if (!err)
        err = drain_status_note_parts(drain_home(drain), drain->ticket, tasks, staged->nstreams);
    free(tasks);
    part_free(&to);
    return err;
}
