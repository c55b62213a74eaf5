/* Copying and comparing the ranges of a file that are not holes. */
#include "manage/copy.h"

#include "container/whole_file.h"

#define STEP MiB

struct copying {
    struct part *from, *to;
    int64_t size;
    char *bytes, *copied;
    void (*advance)(long long bytes);
};

static int write_step(const struct copying *copying, int64_t size, int64_t at)
{
    int err = part_write(copying->to, copying->bytes, size, at);
    if (!err && size == STEP)
        part_start_writeback(copying->to, at, size);
    return err;
}

static int compare_step(const struct copying *copying, int64_t size, int64_t at)
{
    int err = part_read(copying->to, copying->copied, size, at);
    if (!err && memcmp(copying->bytes, copying->copied, size) != 0)
        return fail_in(copying->to->path, EIO, "the copy differs from %s", copying->from->path);
    return err;
}

/* There are two passes, so each counts for half of the progress. */
static int pass_over_data(const struct copying *copying,
                          int step(const struct copying *, int64_t size, int64_t at))
{
    int err = 0;
    for (int64_t at = 0, end = 0; !err && at < copying->size;) {
        if (at == end)
            err = part_find_data(copying->from, copying->size, &at, &end);
        int64_t size = min64(end - at, STEP);
        if (!err && size && !(err = part_read(copying->from, copying->bytes, size, at)))
            err = step(copying, size, at);
        if (!err)
            copying->advance(size / 2);
        at += size;
    }
    return err;
}

static int copy_and_compare(struct copying *copying)
{
    int64_t room = min64(copying->size, STEP);
    int err = allocate_pages(&copying->bytes, room);
    if (!err && !(err = allocate_pages(&copying->copied, room)))
        err = pass_over_data(copying, write_step);
    if (!err && !(err = part_truncate(copying->to, copying->size)))
        err = part_sync(copying->to);
    if (!err) {
        part_drop_cache(copying->to);
        err = pass_over_data(copying, compare_step);
    }
    free(copying->bytes);
    free(copying->copied);
    return err;
}

static int check_unchanged(const struct member_file *file)
{
    const struct inode_facts *then = &file->inode;
    struct inode_facts now;
    int err = inode_examine(file->path, &now);
    if (err || (is_same_inode(&now, then) && now.size == then->size &&
                now.changed.tv_sec == then->changed.tv_sec &&
                now.changed.tv_nsec == then->changed.tv_nsec))
        return err;
    return fail_in(file->path, ESTALE, "it has changed while it was being copied");
}

int copy_exactly(const struct member_file *file, struct part *to, void advance(long long bytes))
{
    struct part from;
    struct index index = {0};
    int err = load_closed(&from, file->path, &index, true);
    if (!err && !(err = part_reopen(&from)))
        err = copy_and_compare(&(struct copying){&from, to, file->inode.size, .advance = advance});
    if (!err)
        err = file_verify(&from, &index);
    unload_closed(&from, &index);
    return err ? err : check_unchanged(file);
}
