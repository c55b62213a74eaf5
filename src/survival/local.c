/* A member's local file. Where the physical file has its header, this one has a note that leads to
 * a list of its streams. Only the node that wrote it reads it, so the note is in the host's order.
 */
#include "survival/stage.h"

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

/* Containers of one name in different directories may share the stage. */
int local_name(const struct container *container, int file, char **path)
{
    char *home, *directory = NULL;
    *path = NULL;
    int err = path_resolve(container->name, &home);
    if (!err)
        err = path_anchor(container->mode.stage, &directory);
    if (!err)
        err = print_new(path, "%s/%s.%08" PRIx32 ".%d.%d" LOCAL, directory, path_base(home),
                        crc_of_text(home), file, container->team->rank);
    free(home);
    free(directory);
    return err;
}

int local_seal(const struct container *container, struct file *file)
{
    struct note note = {.identity = file->channel.mark & IDENTITY_MASK,
                        .file = file->number,
                        .files = container->overview.files,
                        .tasks = container->overview.tasks};
    struct buffer list = {0};
    memcpy(note.magic, NOTE_MAGIC, sizeof note.magic);
    for_each_stream_in (stream, container, file) {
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

    struct part *part = &file->channel.part;
    int err = first_error(buffer_status(&list), part_reopen(part));
    if (!err)
        err = part_write(part, list.data, list.size, note.list_at);
    if (!err)
        err = part_write(part, &note, sizeof note, 0);
    if (!err && container->mode.sync)
        err = path_sync_directory(part->path);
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

static int take_streams(struct local *local, const struct note *note, struct reader *list)
{
    int err = ALLOCATE(local->streams, note->streams);
    while (!err && local->nstreams < note->streams) {
        struct stream *stream = &local->streams[local->nstreams++];
        stream->channel = &local->channel;
        stream->task = take32(list);
        stream->start = take64(list);
        stream->stride = take64(list);
        stream->capacity = take64(list);
        err = contents_take(list, &stream->contents);
        if (!err && !is_possible(stream, note))
            err = damaged(local->channel.part.path, "damaged: its list of streams is impossible");
    }
    return err;
}

int local_load(struct local *local, const char *path)
{
    struct source source;
    struct note note = {0};
    *local = (struct local){0};
    int err = part_open(&local->channel.part, path, READ_ONLY);
    if (!err)
        err = part_source(&local->channel.part, &source);
    if (!err)
        err = part_read(&local->channel.part, &note, sizeof note, 0);
    if (err)
        return err;
    if (memcmp(note.magic, NOTE_MAGIC, sizeof note.magic) != 0 || note.crc != note_crc(&note) ||
        note.list_at < 0 || note.list_size < 0 || note.list_size > source.size - note.list_at ||
        note.streams < 0 || note.streams > note.list_size || note.file < 0 ||
        note.file >= note.files || note.files > note.tasks || note.tasks > MAX_TASKS)
        return damaged(path, "this staged file was never finished, or is damaged");
    local->identity = note.identity;
    local->file = note.file;
    local->files = note.files;
    local->tasks = note.tasks;

    struct buffer list = {0};
    err = source_load(&source, &list, note.list_size, note.list_at);
    if (!err && crc32c(0, list.data, list.size) != note.list_crc)
        err = damaged(path, "damaged: its list of streams fails its checksum");
    if (!err)
        err = take_streams(local, &note, &(struct reader){.next = list.data, .left = list.size});
    buffer_free(&list);
    return err;
}

void local_free(struct local *local)
{
    for (int i = 0; i < local->nstreams; i++)
        stream_free(&local->streams[i]);
    free(local->streams);
    channel_free(&local->channel);
}

/* Both lists are in the order of their tasks. */
static bool holds_all(struct local *local, const struct container *container,
                      const struct file *file)
{
    int next = 0;
    for_each_stream_in (stream, container, file) {
        while (next < local->nstreams && local->streams[next].task < stream->task)
            next++;
        if (next == local->nstreams || local->streams[next].start != stream->start ||
            stream_verify(&local->streams[next], NULL, NULL))
            return false;
    }
    return true;
}

int local_adopt(struct container *container, struct file *file)
{
    char *path;
    struct local local = {0};
    struct part *part = &file->channel.part;
    bool was_open = part->is_open;
    bool usable = !local_name(container, file->number, &path) && !local_load(&local, path) &&
                  local.identity == file->identity && local.file == file->number &&
                  holds_all(&local, container, file);
    /* The real file serves as well, only more slowly. */
    error_forget();
    int err = 0;
    if (usable) {
        struct part real = *part;
        *part = local.channel.part;
        local.channel.part = real;
        err = was_open ? 0 : part_close(part);
    }
    local_free(&local);
    free(path);
    return err;
}
