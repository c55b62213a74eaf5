/* Questions about a handle. */
#include "api/call.h"

static int64_t ask(int sid, int needs, int64_t answer(const struct container *), int failure)
{
    struct container *container;
    int err = call_begin(sid, needs, &container);
    return call_end(container, err, err ? 0 : answer(container), failure);
}

static int64_t available(const struct container *container)
{
    const struct stream *stream = container->current;
    if (container->mode.writes)
        return max64(0, stream->limit - stream->offset);
    return stream->failed ? 0 : stream_fill(stream) - stream->offset;
}

sion_int64 sion_bytes_avail_in_chunk(int sid)
{
    return ask(sid, A_STREAM, available, SION_SIZE_NOT_VALID);
}

sion_int64 sion_bytes_avail_in_block(int sid)
{
    return sion_bytes_avail_in_chunk(sid);
}

static int64_t bytes_written(const struct container *container)
{
    return stream_end(container->current);
}

sion_int64 sion_get_bytes_written(int sid)
{
    return ask(sid, A_WRITER, bytes_written, SION_SIZE_NOT_VALID);
}

static int64_t bytes_read(const struct container *container)
{
    return stream_tell(container->current);
}

sion_int64 sion_get_bytes_read(int sid)
{
    return ask(sid, A_READER, bytes_read, SION_SIZE_NOT_VALID);
}

sion_int64 sion_get_position(int sid)
{
    struct container *container;
    int err = call_begin(sid, A_STREAM, &container);
    if (!err)
        err = container_expose(container, file_of(container->current));
    return call_end(container, err, err ? 0 : stream_position(container->current),
                    SION_SIZE_NOT_VALID);
}

static int64_t number_of_files(const struct container *container)
{
    return container->overview.files;
}

int sion_get_number_of_files(int sid)
{
    return (int)ask(sid, ANY_HANDLE, number_of_files, -1);
}

static int64_t filenumber(const struct container *container)
{
    return file_of(container->current)->stored_number;
}

int sion_get_filenumber(int sid)
{
    return (int)ask(sid, A_STREAM, filenumber, -1);
}

int sion_get_filename(int sid)
{
    return sion_get_filenumber(sid);
}

static int64_t is_serial(const struct container *container)
{
    return container->kind == SERIAL || container->kind == ONE_RANK;
}

int sion_is_serial_opened(int sid)
{
    return (int)ask(sid, ANY_HANDLE, is_serial, -1);
}

static int64_t using_hints(const struct container *container)
{
    return container->mode.hints;
}

int sion_using_hints(int sid)
{
    return (int)ask(sid, ANY_HANDLE, using_hints, -1);
}

static int64_t keyval_mode(const struct container *container)
{
    return container->overview.keyval ? SION_KEYVAL_INLINE : SION_KEYVAL_NONE;
}

int sion_get_keyval_mode(int sid)
{
    return (int)ask(sid, ANY_HANDLE, keyval_mode, SION_KEYVAL_UNKNOWN);
}

static int64_t file_endianness(const struct container *container)
{
    return container->overview.big_endian_data;
}

int sion_get_file_endianness(int sid)
{
    return (int)ask(sid, ANY_HANDLE, file_endianness, -1);
}

static int64_t swap_needed(const struct container *container)
{
    return container->overview.big_endian_data != HOST_IS_BIG_ENDIAN;
}

int sion_endianness_swap_needed(int sid)
{
    return (int)ask(sid, ANY_HANDLE, swap_needed, 0);
}

static int begin_with_outputs(int sid, int needs, bool all_given, struct container **container)
{
    int err = call_begin(sid, needs, container);
    return err || all_given ? err : refuse("a pointer for an answer is NULL");
}

static int expose_all(struct container *container)
{
    int err = 0;
    for (int i = 0; !err && i < container->nfiles; i++)
        err = container_expose(container, &container->files[i]);
    return err;
}

/* Four tables in one array: capacities, labels, chunk counts, and the fills by block. */
static int make_locations(struct container *container)
{
    struct answers *answers = &container->answers;
    size_t count = container->nstreams;
    if (answers->locations)
        return 0;
    for (size_t i = 0; i < count; i++)
        answers->most_chunks =
            (int)max64(answers->most_chunks, container->streams[i].contents.chunks);
    int err = ALLOCATE(answers->locations, (3 + (size_t)answers->most_chunks) * count);
    for (size_t i = 0; !err && i < count; i++) {
        const struct stream *stream = &container->streams[i];
        sion_int64 *column = answers->locations + i;
        column[0] = stream->capacity;
        column[count] = stream->label;
        column[2 * count] = stream->contents.chunks;
        for (int chunk = 0; chunk < stream->contents.chunks; chunk++)
            column[(3 + (size_t)chunk) * count] = stream->contents.fills[chunk];
    }
    return err;
}

int sion_get_locations(int sid, int *ntasks, int *maxblocks, sion_int64 *globalskip,
                       sion_int64 *start_of_varheader, sion_int64 **chunksizes,
                       sion_int64 **globalranks, sion_int64 **blockcount, sion_int64 **blocksizes)
{
    struct container *container;
    bool given = ntasks && maxblocks && globalskip && start_of_varheader && chunksizes &&
                 globalranks && blockcount && blocksizes;
    int err = begin_with_outputs(sid, ANY_HANDLE, given, &container);
    bool has_all = !err && (container->kind == SERIAL || container->kind == ANY_RANKS);
    if (has_all && container->mode.writes) { /* its tables are still changing */
        free(container->answers.locations);
        container->answers.locations = NULL;
    }
    if (!err)
        err = expose_all(container);
    if (!err && has_all)
        err = make_locations(container);
    if (err)
        return call_status(container, err);

    const struct stream *first = container->nstreams ? container->streams : NULL;
    sion_int64 *tables = container->answers.locations;
    size_t count = container->nstreams;
    *ntasks = container->overview.tasks;
    *maxblocks = has_all ? container->answers.most_chunks : first ? first->contents.chunks : 0;
    *globalskip = first ? first->stride : 0;
    *start_of_varheader = first ? file_of(first)->table_at : 0;
    *chunksizes = tables;
    *globalranks = tables ? tables + count : NULL;
    *blockcount = tables ? tables + 2 * count : NULL;
    *blocksizes = tables ? tables + 3 * count : NULL;
    return call_status(container, 0);
}

int sion_get_current_location(int sid, int *chunk, sion_int64 *pos, int *nchunks,
                              sion_int64 **fills)
{
    struct container *container;
    int err = begin_with_outputs(sid, A_STREAM, chunk && pos && nchunks && fills, &container);
    if (!err) {
        const struct stream *stream = container->current;
        *chunk = stream->chunk;
        *pos = stream->offset;
        *nchunks = stream->contents.chunks;
        *fills = (sion_int64 *)stream->contents.fills;
    }
    return call_status(container, err);
}

int sion_get_current_locations(int sid, int *ntasks, sion_int64 **positions, sion_int64 **chunks)
{
    struct container *container;
    int err = begin_with_outputs(sid, ANY_HANDLE, ntasks && positions && chunks, &container);
    if (!err)
        err = expose_all(container);
    if (!err && !container->answers.cursors)
        err = ALLOCATE(container->answers.cursors, 2 * (size_t)container->nstreams);
    if (err)
        return call_status(container, err);
    *ntasks = container->nstreams;
    *positions = container->answers.cursors;
    *chunks = container->answers.cursors + container->nstreams;
    for (int i = 0; i < container->nstreams; i++) {
        (*positions)[i] = stream_position(&container->streams[i]);
        (*chunks)[i] = container->streams[i].chunk;
    }
    return call_status(container, 0);
}

int sion_get_mapping(int sid, int *mapping_size, sion_int32 **mapping, int *numfiles)
{
    struct container *container;
    int err = begin_with_outputs(sid, ANY_HANDLE, mapping_size && mapping && numfiles, &container);
    if (!err) {
        bool known = container->mapping && container->kind != ONE_RANK && container->kind != MAPPED;
        *numfiles = container->overview.files;
        *mapping_size = known ? container->overview.tasks : -1;
        if (known)
            *mapping = &container->mapping->file;
    }
    return call_status(container, err);
}

int sion_get_sizeof(int sid, int *numbytes, int *numfds)
{
    struct container *container;
    int err = begin_with_outputs(sid, ANY_HANDLE, numbytes && numfds, &container);
    int64_t bytes = sizeof *container, files = 0;
    for (int i = 0; !err && i < container->nstreams; i++) {
        const struct contents *contents = &container->streams[i].contents;
        bytes += (int64_t)(sizeof(struct stream) + contents->fill_room * sizeof *contents->fills +
                           contents->piece_room * sizeof *contents->pieces);
        bytes += container->streams[i].mirror.bytes ? container->streams[i].mirror.room : 0;
    }
    for (int i = 0; !err && i < container->nfiles; i++) {
        const struct channel *channel = &container->files[i].channel;
        bytes += (int64_t)(sizeof(struct file) + (channel->buffer ? CHANNEL_BUFFER : 0) +
                           channel->exported.buffer_size);
        files += channel->part.is_open;
    }
    give_int(numbytes, err ? -1 : (int)min64(bytes, INT_MAX));
    give_int(numfds, err ? -1 : (int)files);
    return (int)call_end(container, err, SION_SUCCESS, -1);
}

const sion_file_info_t *sion_get_file_info(int sid, int index)
{
    struct container *container;
    int err = call_begin(sid, A_READER, &container);
    if (!err && (container->kind != SERIAL || container->duplicate))
        err = refuse("sion_get_file_info needs a handle from sion_open");
    if (!call_status(container, err) || index < 0 || index >= container->nled)
        return NULL;
    struct owned_file *file = &container->owned[index];
    const struct header *header = &file->index.header;
    if (file->info.path)
        return &file->info;
    file->info = (sion_file_info_t){
        .path = file->part.temporary ? file->location.name
                                     : fileset_as_named(&container->fileset, file->part.path),
        .prefix = header->prefix,
        .unclosed = !header->table_at,
        .format = header->format,
        .library_version = header->library_version,
        .patch_level = header->patch_level,
        .filenumber = header->number,
        .big_endian = metadata_is_big_endian(header),
        .flag1 = header->flag1,
        .flag2 = header->flag2,
        .has_checksums = file->index.has_checksums,
        .repaired = file->index.repaired};
    /* A serial handle has a stream in every file that it leads. */
    for_each_stream_in (stream, &container->files[index]) {
        file->info.data_bytes += contents_length(&stream->contents);
        file->info.covered_bytes += contents_covered(&stream->contents);
    }
    return &file->info;
}
