/* The container that a tool reads. The library says why one of its calls failed; the messages
 * here add what the tool was doing. */
#include "input.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <sion_array.h>

#include "tool.h"

/* Names do not identify a file: there are links. */
struct file_id {
    dev_t device;
    ino_t inode;
};

static int compare_ids(const void *left, const void *right)
{
    const struct file_id *a = left, *b = right;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->inode > b->inode) - (a->inode < b->inode);
}

bool physical_file_name(char *name, const char *first, int number)
{
    int length = number ? snprintf(name, PATH_MAX, "%s.%06d", first, number)
                        : snprintf(name, PATH_MAX, "%s", first);
    return length < PATH_MAX || tool_fail("%s: %s", first, strerror(ENAMETOOLONG));
}

/* Notes the file's identity, if there is such a file. */
static bool add_file(struct input *in, const char *path, bool *found)
{
    struct stat status;
    *found = stat(path, &status) == 0;
    if (!*found)
        return true;

    size_t count = in->nfile_ids;
    if ((count & (count - 1)) == 0) { /* the array is full at each power of two */
        struct file_id *grown = realloc(in->files, (count ? 2 * count : 1) * sizeof *grown);
        if (!grown)
            return tool_fail("%s: %s", path, strerror(errno));
        in->files = grown;
    }
    in->files[in->nfile_ids++] = (struct file_id){status.st_dev, status.st_ino};
    return true;
}

/* A later physical file opens alone, but the rest of its set must not be overwritten either. */
static bool add_siblings(struct input *in, int number)
{
    char first[PATH_MAX], name[PATH_MAX];
    const char *suffix = strrchr(in->path, '.');
    if (!suffix || strtol(suffix + 1, NULL, 10) != number)
        return true;
    snprintf(first, sizeof first, "%.*s", (int)(suffix - in->path), in->path);

    bool found = true;
    for (int file = 0; found && file < in->nfiles; file++)
        if (!physical_file_name(name, first, file) || !add_file(in, name, &found))
            return false;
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
        bool found;
        if (!add_file(in, info->path, &found))
            return false;
        if (!found)
            return tool_fail("%s: %s", info->path, strerror(errno));
    }
    int number = sion_get_file_info(in->sid, 0)->filenumber;
    in->is_part = in->nfiles > 1 && number > 0;
    if (in->is_part && !add_siblings(in, number))
        return false;
    qsort(in->files, in->nfile_ids, sizeof *in->files, compare_ids);
    return true;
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
    *in = (struct input){.path = path};
    in->sid = sion_open(path, "br", &in->ntasks, &in->nfiles, NULL, &in->fsblksize, NULL, NULL);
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
    free(in->files);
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
    struct file_id id = {status->st_dev, status->st_ino};
    return !bsearch(&id, in->files, in->nfile_ids, sizeof id, compare_ids) ||
           tool_fail("refusing to write to %s: it is a file of the input %s", name, in->path);
}
