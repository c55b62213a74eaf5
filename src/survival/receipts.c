/* Bringing staged data to the real file system. The receipts are an identity, a heartbeat, a byte
 * that tells of a failure, and then a byte for each task. The file is opened anew for every look,
 * as that is what makes a network file system show what other nodes have written. */
#include "survival/stage.h"

#include <time.h>

#include "container/names.h"
#include "survival/atomic.h"

enum { HEARTBEAT_AT = 8, FAILED_AT = 9, TASKS_AT = 16, HEARTBEAT_SECONDS = 10 };

static int open_receipts(const char *home, enum access access, struct part *part)
{
    char *path;
    *part = (struct part){0};
    int err = print_new(&path, "%s" RECEIPTS, home);
    if (!err)
        err = part_open(part, path, access);
    free(path);
    return err;
}

static int close_and_free(struct part *part, int err)
{
    err = first_error(err, part_close(part));
    part_free(part);
    return err;
}

int receipts_create(const char *home, int64_t identity, int tasks, bool durable)
{
    struct part part = {0};
    uint64_t stored = ordered64(identity, false);
    /* A new file, so that a copier of an earlier container cannot sign in it. */
    int err = receipts_remove(home);
    if (!err)
        err = open_receipts(home, CREATE, &part);
    if (!err)
        err = part_write(&part, &stored, sizeof stored, 0);
    if (!err)
        err = part_truncate(&part, TASKS_AT + tasks);
    if (!err && durable)
        err = part_sync(&part);
    return close_and_free(&part, err);
}

int receipts_remove(const char *home)
{
    char *path;
    int err = print_new(&path, "%s" RECEIPTS, home);
    if (!err)
        err = path_remove(path);
    free(path);
    return err;
}

static int read_head(const struct part *part, struct receipts *receipts)
{
    unsigned char head[TASKS_AT] = {0};
    int err = part_read(part, head, sizeof head, 0);
    *receipts = (struct receipts){
        .identity = take64(&(struct reader){.next = (char *)head, .left = sizeof head}),
        .heartbeat = head[HEARTBEAT_AT],
        .failed = head[FAILED_AT]};
    return err;
}

static int count_missing(const struct part *part, int64_t *missing)
{
    char signs[4 * KiB];
    int64_t size;
    int err = part_size(part, &size);
    for (int64_t at = TASKS_AT; !err && at < size; at += sizeof signs) {
        int64_t count = min64(size - at, sizeof signs);
        err = part_read(part, signs, count, at);
        for (int64_t i = 0; !err && i < count; i++)
            *missing += !signs[i];
    }
    return err;
}

int receipts_read(const char *home, bool count, struct receipts *receipts)
{
    struct part part;
    int err = open_receipts(home, READ_ONLY, &part);
    if (!err)
        err = read_head(&part, receipts);
    if (!err && count)
        err = count_missing(&part, &receipts->missing);
    err = close_and_free(&part, err);
    if (err != -ENOENT && err != -ESTALE)
        return err;
    *receipts = (struct receipts){0};
    error_forget();
    return 0;
}

static int write_byte(const char *home, int64_t at, unsigned char byte)
{
    struct part part;
    int err = open_receipts(home, READ_WRITE, &part);
    return close_and_free(&part, err ? err : part_write(&part, &byte, 1, at));
}

/* If even this fails, the others give up when the heartbeat has stopped. */
void receipts_note_failure(const char *home, int64_t identity)
{
    struct error cause = error_take();
    struct receipts receipts;
    if (receipts_read(home, false, &receipts) || receipts.identity == identity)
        (void)write_byte(home, FAILED_AT, 1);
    error_restore(&cause);
}

struct delivery {
    struct channel target;
    const char *home;
    char *bytes;
    time_t last_beat;
};

/* Reading through the stream verifies, so damage on the node never replaces a good container. */
static int copy_stream(struct delivery *delivery, struct stream *stream)
{
    int err = 0;
    for (int chunk = 0; !err && chunk < stream->contents.chunks; chunk++) {
        err = stream_seek(stream, chunk, 0);
        while (!err && stream->offset < stream_fill(stream)) {
            int64_t at = stream_position(stream), done = 0;
            err = stream_read(stream, delivery->bytes,
                              min64(stream_fill(stream) - stream->offset, MiB), &done);
            if (!err)
                err = channel_write(&delivery->target, delivery->bytes, done, at);
            if (!err && time(NULL) - delivery->last_beat >= HEARTBEAT_SECONDS) {
                delivery->last_beat = time(NULL);
                err = write_byte(delivery->home, HEARTBEAT_AT, (unsigned char)delivery->last_beat);
            }
        }
    }
    return err;
}

static int sign(const struct local *local, const struct part *receipts)
{
    char signs[4 * KiB];
    int err = 0;
    memset(signs, 1, sizeof signs);
    for (int first = 0, run; !err && first < local->nstreams; first += run) {
        int task = local->streams[first].task;
        for (run = 1; first + run < local->nstreams && run < (int)sizeof signs &&
                      local->streams[first + run].task == task + run;)
            run++;
        err = part_write(receipts, signs, run, TASKS_AT + task);
    }
    return err ? err : part_sync(receipts);
}

static int copy_local(struct local *local, const char *target, const char *home)
{
    struct delivery delivery = {
        .target = {.will_sync = true}, .home = home, .last_beat = time(NULL)};
    char *pending;
    int err = print_new(&pending, "%s" PENDING, target);
    if (!err)
        err = ALLOCATE(delivery.bytes, MiB);
    if (!err)
        err = part_open(&delivery.target.part, pending, READ_WRITE);
    for (int i = 0; !err && i < local->nstreams; i++)
        err = copy_stream(&delivery, &local->streams[i]);
    if (!err && !(err = channel_flush(&delivery.target)))
        err = part_sync(&delivery.target.part);
    err = first_error(err, channel_close(&delivery.target));
    channel_free(&delivery.target);
    free(delivery.bytes);
    free(pending);
    return err ? err : path_sync_directory(target);
}

int receipts_deliver(struct local *local, const char *target, const char *home)
{
    struct part part;
    struct receipts receipts;
    int err = open_receipts(home, READ_WRITE, &part);
    if (!err && !(err = read_head(&part, &receipts)) && receipts.identity != local->identity)
        err = fail_in(home, ESTALE, "another writer has staged a container of this name");
    /* Its writer may have died before it had closed that file. */
    if (!err)
        err = atomic_check_pending(target, local->identity);
    if (!err)
        err = copy_local(local, target, home);
    return close_and_free(&part, err ? err : sign(local, &part));
}

int receipts_commit(const struct buffer *names, int64_t identity)
{
    struct reader reader = {.next = names->data, .left = names->size};
    const char *home = take_text(&reader);
    int64_t found;
    bool committed;
    int files = 1, err = identity_at(home, &found);
    /* A repair may find the commit done. */
    if (!err && found != identity && !(err = atomic_check_pending(home, identity)))
        err = atomic_commit(home, identity, &committed);
    for (; !err && reader.left; files++)
        err = atomic_roll_forward(take_text(&reader), identity);
    if (!err && atomic_sweep(home, files, 0))
        error_warn(-1);
    return err ? err : receipts_remove(home);
}
