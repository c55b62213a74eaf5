/* The container that a tool reads. The library says why one of its calls failed; the messages
 * here add what the tool was doing. */
#include "input.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <sion_array.h>

#include "files.h"
#include "tool.h"

/* Neither the files that are open may be overwritten, nor the rest of their container. */
static bool note_inodes(struct input *in, const struct files *rest)
{
    in->inodes = calloc((size_t)in->nfiles + rest->count, sizeof *in->inodes);
    if (!in->inodes)
        return tool_fail("%s: %s", in->path, strerror(errno));
    for (int file = 0; file < in->nfiles && in->infos[file]; file++) {
        struct stat status;
        if (stat(in->infos[file]->path, &status) == 0)
            in->inodes[in->ninodes++] = inode_of(&status);
        else if (errno != ENOENT) /* a commit may just have renamed it; it is then among the rest */
            return tool_fail("%s: %s", in->infos[file]->path, strerror(errno));
    }
    for (size_t i = 0; i < rest->count; i++)
        if (rest->items[i].is_present)
            in->inodes[in->ninodes++] = inode_of_file(&rest->items[i]);
    qsort(in->inodes, in->ninodes, sizeof *in->inodes, compare_inodes);
    return true;
}

static bool identify_files(struct input *in)
{
    in->infos = calloc((size_t)in->nfiles, sizeof(const sion_file_info_t *));
    if (!in->infos)
        return tool_fail("%s: %s", in->path, strerror(errno));
    const sion_file_info_t *info;
    for (int file = 0; file < in->nfiles && (info = sion_get_file_info(in->sid, file)); file++) {
        in->infos[file] = info;
        in->was_repaired |= info->repaired;
        in->is_unclosed |= info->unclosed;
    }
    in->is_part = in->nfiles > 1 && sion_get_file_info(in->sid, 0)->filenumber > 0;

    struct files rest;
    if (!(in->is_part ? files_list_around : files_list)(&rest, in->path))
        return false;
    bool noted = note_inodes(in, &rest);
    files_free(&rest);
    return noted;
}

static bool load_tables(struct input *in)
{
    sion_int64 stride, table_offset;
    return sion_get_locations(in->sid, &in->ntasks, &in->blocks, &stride, &table_offset,
                              &in->capacity, &in->global_rank, &in->chunks, &in->fills) ||
           tool_fail("cannot read the tables of %s", in->path);
}

bool input_open(struct input *in, char *path)
{
    return input_open_live(in, path, false);
}

bool input_open_live(struct input *in, char *path, bool live)
{
    const char *mode = live ? "br,live" : "br";
    *in = (struct input){.path = path};
    in->sid = sion_open(path, mode, &in->ntasks, &in->nfiles, NULL, &in->fsblksize, NULL, NULL);
    if (in->sid < 0)
        return tool_fail("cannot open %s", path);
    in->keyval = sion_get_keyval_mode(in->sid) == SION_KEYVAL_INLINE;
    if (!load_tables(in) || !identify_files(in)) {
        input_close(in);
        return false;
    }
    if (in->is_part)
        tool_note("warning: %s is only one of %d physical files, and is read alone, with its tasks "
                  "counted from 0; name the first file for the whole container",
                  path, in->nfiles);
    return true;
}

bool input_close(struct input *in)
{
    free(in->infos);
    free(in->inodes);
    return sion_close(in->sid) || tool_fail("cannot finish reading %s", in->path);
}

sion_int64 input_fill(const struct input *in, int task, int chunk)
{
    return in->fills[(size_t)chunk * (size_t)in->ntasks + (size_t)task];
}

sion_int64 input_length(const struct input *in, int task)
{
    sion_int64 length = 0;
    for (int chunk = 0; chunk < in->chunks[task]; chunk++)
        length += input_fill(in, task, chunk);
    return length;
}

sion_int64 input_total(const struct input *in)
{
    sion_int64 total = 0;
    for (int task = 0; task < in->ntasks; task++)
        total += input_length(in, task);
    return total;
}

int input_count_arrays(const struct input *in)
{
    int count = in->keyval ? sion_array_count(in->sid) : 0;
    if (count < 0)
        tool_note("cannot list the arrays of %s", in->path);
    return count;
}

bool input_seek(const struct input *in, int task, int chunk)
{
    return sion_seek(in->sid, task, chunk, 0) ||
           tool_fail("cannot go to task %d of %s", task, in->path);
}

const sion_file_info_t *input_current_file(const struct input *in)
{
    bool several = in->nfiles > 1 && !in->is_part;
    return in->infos[several ? sion_get_filenumber(in->sid) : 0];
}

static bool cannot_read(const struct input *in, int task)
{
    return tool_fail("cannot read task %d of %s", task, in->path);
}

bool input_read(const struct input *in, int task, void *data, size_t size)
{
    return sion_fread(data, 1, size, in->sid) == size || cannot_read(in, task);
}

bool input_skip(const struct input *in, int task, sion_int64 bytes)
{
    sion_int64 position = sion_get_bytes_read(in->sid);
    return (position >= 0 && sion_seek(in->sid, task, SION_ABSOLUTE_POS, position + bytes)) ||
           cannot_read(in, task);
}

bool input_differs_from(const struct input *in, const char *name, const struct stat *status)
{
    struct inode inode = inode_of(status);
    return !bsearch(&inode, in->inodes, in->ninodes, sizeof inode, compare_inodes) ||
           tool_fail("refusing to write to %s: it is a file of the input %s", name, in->path);
}
