/* Sorting the values of a key-value stream into a file per key, in one pass.
 *
 * There may be more keys than descriptors, so one file is open at a time. To keep the opens few,
 * small values wait in memory until all keys together have used up a budget. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "../common/keys.h"
#include "../common/progress.h"
#include "split.h"

enum { BUDGET = 4 << 20, SMALL_VALUE = 64 << 10 };

struct key_file {
    struct key key;
    bool created;
    char *waiting;
    size_t used, capacity;
    bool is_due;
    struct key_file *next_due;
};

struct splitter {
    const struct input *in;
    int task;
    const char *stem;
    struct keys keys;
    size_t waiting; /* bytes, over all keys */
    /* The files with a record since the last round. A round must not cost a step for every key. */
    struct key_file *first_due, *last_due;
};

static bool make_name(char name[PATH_MAX], const char *stem, const struct key *key)
{
    return snprintf(name, PATH_MAX, "%s_%012" PRIu64, stem, key->id) < PATH_MAX ||
           tool_fail("%s: %s", stem, strerror(ENAMETOOLONG));
}

/* Writes what is waiting for this file, and then the next `more` bytes of the stream. */
static bool write_out(struct splitter *splitter, struct key_file *file, sion_int64 more)
{
    char name[PATH_MAX];
    struct output out;
    if (!make_name(name, splitter->stem, &file->key) ||
        !(file->created ? output_reopen(&out, name) : split_create(&out, name, splitter->in)))
        return false;
    file->created = true;

    bool ok = out.sink.write(&out.sink, file->waiting, file->used) &&
              copy_bytes(splitter->in, splitter->task, more, &out.sink);
    splitter->waiting -= file->used;
    free(file->waiting);
    file->waiting = NULL;
    file->used = file->capacity = 0;
    return output_close(&out, ok);
}

static bool write_out_all(struct splitter *splitter)
{
    for (struct key_file *file = splitter->first_due; file; file = file->next_due) {
        file->is_due = false;
        if ((file->used > 0 || !file->created) && !write_out(splitter, file, 0))
            return false;
    }
    splitter->first_due = splitter->last_due = NULL;
    return true;
}

static void make_due(struct splitter *splitter, struct key_file *file)
{
    if (file->is_due)
        return;
    file->is_due = true;
    file->next_due = NULL;
    *(splitter->last_due ? &splitter->last_due->next_due : &splitter->first_due) = file;
    splitter->last_due = file;
}

static bool hold_back(struct splitter *splitter, struct key_file *file, size_t size)
{
    if (file->used + size > file->capacity) {
        size_t capacity = 2 * file->used + size;
        char *grown = realloc(file->waiting, capacity);
        if (!grown)
            return tool_fail("%s: %s", splitter->in->path, strerror(errno));
        file->waiting = grown;
        file->capacity = capacity;
    }
    if (!input_read(splitter->in, splitter->task, file->waiting + file->used, size))
        return false;
    progress_advance((sion_int64)size);
    file->used += size;
    splitter->waiting += size;
    return splitter->waiting < BUDGET || write_out_all(splitter);
}

static bool take_record(const struct input *in, int task, const struct record_head *head,
                        void *context)
{
    struct splitter *splitter = context;
    (void)in, (void)task;

    struct key_file *file = (struct key_file *)keys_count(&splitter->keys, head);
    if (!file)
        return false;
    if (head->length > SMALL_VALUE)
        return write_out(splitter, file, head->length);
    make_due(splitter, file);
    return head->length == 0 || hold_back(splitter, file, (size_t)head->length);
}

bool split_by_key(const struct input *in, int task, const char *stem)
{
    struct splitter splitter = {
        .in = in, .task = task, .stem = stem, .keys.entry_size = sizeof(struct key_file)};
    bool ok = records_visit(in, task, take_record, &splitter) && write_out_all(&splitter);

    for (struct key *key = splitter.keys.first; key; key = key->next) {
        struct key_file *file = (struct key_file *)key;
        char name[PATH_MAX];
        if (!ok && file->created && make_name(name, stem, key))
            output_discard(name);
        free(file->waiting);
    }
    key_list_free(&splitter.keys);
    return ok;
}
