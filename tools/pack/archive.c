/* Reading an archive, which anyone may have made. The whole index is checked before any of it is
 * used, and memory is taken only for entries that have proved to be there. */
#include "../common/tool.h"
#include "unpack.h"

static bool out_of_room(const struct archive *archive)
{
    return tool_fail("%s: %s", archive->in.path, strerror(ENOMEM));
}

static int64_t length_of(const struct archive *archive)
{
    return archive->starts[archive->in.ntasks];
}

static bool go_to(struct archive *archive, int64_t offset)
{
    int task = archive->task < 0 ? 0 : archive->task;
    while (offset < archive->starts[task])
        task--;
    while (offset >= archive->starts[task + 1])
        task++;
    if (task == archive->task && offset == archive->position)
        return true;
    archive->task = task;
    archive->position = offset;
    return sion_seek(archive->in.sid, task, SION_ABSOLUTE_POS, offset - archive->starts[task]) ||
           tool_fail("cannot go to task %d of %s", task, archive->in.path);
}

bool archive_read(struct archive *archive, int64_t offset, void *data, size_t size)
{
    if ((int64_t)size > length_of(archive) - offset)
        return tool_fail("%s is damaged: it ends too early", archive->in.path);
    for (int64_t done = 0, step; done < (int64_t)size; done += step) {
        if (!go_to(archive, offset + done))
            return false;
        step = min64((int64_t)size - done, archive->starts[archive->task + 1] - archive->position);
        if (!input_read(&archive->in, archive->task, (char *)data + done, (size_t)step))
            return false;
        archive->position += step;
    }
    return true;
}

static bool read_on(struct archive *archive, void *data, size_t size)
{
    return archive_read(archive, archive->position, data, size);
}

static bool is_sound_head(const struct archive *archive, const struct head *head)
{
    if (head->mode > ALLPERMS || head->modified.tv_nsec < 0 ||
        head->modified.tv_nsec >= 1000000000 || head->size < 0)
        return false;
    if (head->kind == HARD_LINK) {
        if ((uint64_t)head->original >= archive->count)
            return false;
        enum kind kind = archive->entries[head->original].head.kind;
        return kind == REGULAR || kind == SYMBOLIC_LINK;
    }
    if (head->kind == SYMBOLIC_LINK)
        return head->size > 0 && head->size < PATH_MAX;
    return head->kind == REGULAR || (head->kind == FOLDER && head->size == 0);
}

/* Finds the entry's parent. Gives what keeps it from having a place in the tree, or NULL. */
static const char *place_in_tree(const struct archive *archive, struct entry *entry)
{
    const char *path = entry->path, *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    if (strlen(path) != entry->head.path_length ||
        (entry->target && strlen(entry->target) != (size_t)entry->head.size))
        return "has a NUL in it";
    if (*path == '/')
        return "is absolute";
    if (archive->count == 0)
        return *path || entry->head.kind != FOLDER ? "is not the top folder" : NULL;
    if (!*name || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return "is not a plain name";

    /* In the entries' order, the parent is the entry before this one or a folder around that. */
    const struct entry *parent = &archive->entries[archive->count - 1];
    if (compare_paths(parent->path, path) >= 0)
        return "is out of order, or there twice";
    size_t length = slash ? (size_t)(slash - path) : 0;
    while (parent->head.path_length > length)
        parent = &archive->entries[parent->parent];
    entry->parent = (size_t)(parent - archive->entries);
    return parent->head.kind == FOLDER && parent->head.path_length == length &&
                   memcmp(parent->path, path, length) == 0
               ? NULL
               : "is not in a stored folder";
}

static bool read_entry(struct archive *archive, struct entry *entry)
{
    unsigned char bytes[HEAD_SIZE];
    if (!read_on(archive, bytes, sizeof bytes))
        return false;
    struct head head = decode_head(bytes);
    if (!is_sound_head(archive, &head))
        return tool_fail("%s is damaged: entry %zu is not valid", archive->in.path, archive->count);

    size_t target_length = head.kind == SYMBOLIC_LINK ? (size_t)head.size : 0;
    char *path = calloc(head.path_length + target_length + 2, 1);
    if (!path)
        return out_of_room(archive);
    char *target = path + head.path_length + 1;
    *entry = (struct entry){.head = head, .path = path, .target = target_length ? target : NULL};
    if (read_on(archive, path, head.path_length) && read_on(archive, target, target_length)) {
        const char *flaw = place_in_tree(archive, entry);
        if (!flaw)
            return true;
        tool_note("refusing %s: the stored name '%s' %s", archive->in.path, path, flaw);
    }
    free(path);
    return false;
}

static bool read_entries(struct archive *archive, uint64_t count)
{
    for (size_t room = 0; archive->count < count; archive->count++) {
        if (archive->count == room) {
            room = 2 * room + 64;
            struct entry *grown = reallocarray(archive->entries, room, sizeof *grown);
            if (!grown)
                return out_of_room(archive);
            archive->entries = grown;
        }
        if (!read_entry(archive, &archive->entries[archive->count]))
            return false;
    }
    return count || tool_fail("%s is damaged: it has no entries", archive->in.path);
}

static bool locate_contents(struct archive *archive)
{
    archive->contents = archive->position;
    int64_t offset = 0, stored = length_of(archive) - archive->contents;
    for (struct entry *entry = archive->entries; entry < archive->entries + archive->count;
         entry++) {
        if (entry->head.kind != REGULAR)
            continue;
        if (entry->head.size > stored - offset)
            return tool_fail("%s is damaged: it ends within %s", archive->in.path, entry->path);
        entry->offset = offset;
        offset += entry->head.size;
    }
    return offset == stored ||
           tool_fail("%s is damaged: it goes on after its last file", archive->in.path);
}

static bool read_index(struct archive *archive)
{
    const struct input *in = &archive->in;
    archive->starts = calloc((size_t)in->ntasks + 1, sizeof *archive->starts);
    if (!archive->starts)
        return out_of_room(archive);
    for (int task = 0; task < in->ntasks; task++)
        archive->starts[task + 1] = archive->starts[task] + input_length(in, task);

    unsigned char bytes[HEADER_SIZE] = {0};
    struct archive_header header;
    if (!in->keyval && length_of(archive) >= HEADER_SIZE && !read_on(archive, bytes, sizeof bytes))
        return false;
    if (!decode_archive_header(bytes, &header))
        return tool_fail("%s was not made by sionpack; sionsplit extracts its streams", in->path);
    if (header.version != LAYOUT_VERSION)
        return tool_fail("%s has layout version %" PRIu32 ", and this sionunpack reads only %d",
                         in->path, header.version, LAYOUT_VERSION);
    return read_entries(archive, header.entries) && locate_contents(archive);
}

bool archive_open(struct archive *archive, char *path)
{
    *archive = (struct archive){.task = -1};
    if (!input_open(&archive->in, path))
        return false;
    if (read_index(archive))
        return true;
    archive_close(archive);
    return false;
}

bool archive_close(struct archive *archive)
{
    for (size_t i = 0; i < archive->count; i++)
        free(archive->entries[i].path);
    free(archive->entries);
    free(archive->starts);
    return input_close(&archive->in);
}

static int compare_to_entry(const void *path, const void *entry)
{
    return compare_paths(path, ((const struct entry *)entry)->path);
}

struct entry *archive_find(const struct archive *archive, const char *path)
{
    return bsearch(path, archive->entries, archive->count, sizeof *archive->entries,
                   compare_to_entry);
}
