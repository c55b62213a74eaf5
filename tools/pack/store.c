/* Writing the container. The work on a file is its bytes and a fixed amount for opening it. Each
 * rank takes an equal stretch of all the work, so a large file is shared too, and the streams
 * together are the same for any number of ranks. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sion.h>

#include "../common/progress.h"
#include "../common/tool.h"
#include "pack.h"

enum { WORK_OF_OPENING = 16 << 10, SLICE = 256 << 10 };

struct range {
    int64_t begin, end;
};

/* Contents are read straight into a slice, so that many small files make one write. */
struct writer {
    struct pack *pack;
    int sid;
    size_t filled;
    _Alignas(4096) char slice[SLICE];
};

static int64_t work_of(const struct item *item)
{
    return item->has_contents ? WORK_OF_OPENING + item->size : 0;
}

static bool find_share(const struct pack *pack, struct range *share)
{
    const int64_t limit = INT64_MAX / 2;
    int64_t total = 0;
    for (size_t i = 0; i < pack->count; i++) {
        if (pack->items[i].size > limit - total)
            return tool_fail("cannot pack %s: %s", pack->tree.name, strerror(EFBIG));
        total += work_of(&pack->items[i]);
    }
    int64_t each = divide_up(total, pack->ranks.count);
    *share = (struct range){each * pack->ranks.rank, each * (pack->ranks.rank + 1)};
    return true;
}

/* Whether the share has a part in this item, and which bytes. It then counts from the next item. */
static bool take_part(struct range *share, const struct item *item, struct range *bytes)
{
    int64_t work = work_of(item), begin = max64(share->begin, 0), end = min64(share->end, work);
    *bytes = (struct range){max64(begin - WORK_OF_OPENING, 0), max64(end - WORK_OF_OPENING, 0)};
    share->begin -= work;
    share->end -= work;
    return begin < end;
}

static int64_t count_bytes(const struct pack *pack, struct range share)
{
    int64_t total = 0;
    struct range bytes;
    for (size_t i = 0; i < pack->count; i++)
        if (take_part(&share, &pack->items[i], &bytes))
            total += bytes.end - bytes.begin;
    return total;
}

static bool append(const struct writer *writer, const void *data, size_t size)
{
    progress_advance((long long)size);
    return !size || sion_fwrite(data, 1, size, writer->sid) == size ||
           tool_fail("cannot write to %s", writer->pack->output);
}

static bool flush(struct writer *writer)
{
    size_t size = writer->filled;
    writer->filled = 0;
    return append(writer, writer->slice, size);
}

static bool same_time(struct timespec a, struct timespec b)
{
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

static bool is_unchanged(const struct item *item, const struct stat *status)
{
    return status->st_size == item->size && same_time(status->st_mtim, item->modified) &&
           same_time(status->st_ctim, item->changed);
}

static bool copy_contents(struct writer *writer, int fd, const char *path, const struct item *item,
                          struct range bytes)
{
    const struct tree *tree = &writer->pack->tree;
    while (bytes.begin < bytes.end) {
        int64_t wanted = min64(bytes.end - bytes.begin, SLICE - (int64_t)writer->filled);
        ssize_t got = pread(fd, writer->slice + writer->filled, (size_t)wanted, bytes.begin);
        if (got < 0)
            return tree_fail(tree, "read", path);
        if (got == 0)
            break;
        bytes.begin += got;
        writer->filled += (size_t)got;
        if (writer->filled == SLICE && !flush(writer))
            return false;
    }
    struct stat status;
    if (fstat(fd, &status) != 0)
        return tree_fail(tree, "examine", path);
    return (bytes.begin == bytes.end && is_unchanged(item, &status)) ||
           tool_fail("%s/%s changed while it was packed", tree->name, path);
}

static bool store_file(struct writer *writer, const char *path, const struct item *item,
                       struct range bytes)
{
    struct tree *tree = &writer->pack->tree;
    struct tree_place place;
    /* The name may be a pipe's by now, whose open would wait for ever. */
    int fd = tree_locate(tree, path, &place)
                 ? openat(place.folder, place.name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK)
                 : -1;
    if (fd < 0)
        return tree_fail(tree, "read", path);
    bool copied = copy_contents(writer, fd, path, item, bytes);
    return (close(fd) == 0 || tree_fail(tree, "read", path)) && copied;
}

static bool store_share(struct writer *writer, struct range share)
{
    const struct pack *pack = writer->pack;
    const char *path = pack->paths.data;
    struct range bytes;
    bool ok = append(writer, pack->index.data, pack->index.size);
    for (size_t i = 0; ok && i < pack->count; i++, path = next_path(path))
        if (take_part(&share, &pack->items[i], &bytes))
            ok = store_file(writer, path, &pack->items[i], bytes);
    return ok && flush(writer);
}

bool store(struct pack *pack)
{
    static struct writer writer;
    const struct ranks *ranks = &pack->ranks;
    struct range share;
    if (!find_share(pack, &share))
        return false;
    int64_t size = (int64_t)pack->index.size + count_bytes(pack, share);

    /* An earlier output must not give way to one that a power cut could still lose. */
    bool is_new = ranks->agree(ranks->rank > 0 || access(pack->output, F_OK) != 0);
    writer.pack = pack;
    writer.sid = ranks->open(pack->output, is_new ? "bw,atomic,sync=no" : "bw,atomic", size);
    if (writer.sid < 0)
        return ranks->rank == 0 && tool_fail("cannot create %s", pack->output);
    if (ranks->rank == 0)
        progress_start(size);
    if (!store_share(&writer, share))
        sion_reject(writer.sid, "a file could not be packed");
    return ranks->close(writer.sid) == SION_SUCCESS ||
           (ranks->rank == 0 && tool_fail("%s was not written", pack->output));
}
