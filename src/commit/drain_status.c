/* The drain status is an identity, a heartbeat, a byte that tells of a failure, and then a byte for
 * each task. The file is opened anew for every look, as that is what makes a network file system
 * show what other nodes have written. */
#include "commit/drain_status.h"

#include <time.h>

#include "fileset/replace.h"

enum { HEARTBEAT_AT = 8, FAILED_AT = 9, TASKS_AT = 16, HEARTBEAT_SECONDS = 10 };

static int open_status(const char *home, enum access access, struct part *part)
{
    char *path;
    *part = (struct part){0};
    int err = print_new(&path, "%s" DRAIN_STATUS, home);
    if (!err)
        err = part_open(part, path, access);
    if (!err && access == READ_WRITE && !(err = part_set_sharing(part, true)))
        err = part_reopen(part);
    free(path);
    return err;
}

static int close_and_free(struct part *part, int err)
{
    err = first_error(err, part_close(part));
    part_free(part);
    return err;
}

int drain_status_create(const char *home, int64_t identity, int tasks, bool durable)
{
    struct part part = {0};
    uint64_t stored = ordered64(identity, false);
    /* A new file, so that a copier of an earlier container cannot write to it. */
    char *path = NULL;
    int err = drain_status_remove(home);
    if (!err && !(err = print_new(&path, "%s" DRAIN_STATUS, home)))
        err = part_create(&part, path, 0, 0666);
    free(path);
    if (!err)
        err = part_write(&part, &stored, sizeof stored, 0);
    if (!err)
        err = part_truncate(&part, TASKS_AT + tasks);
    if (!err && durable)
        err = part_sync(&part);
    return close_and_free(&part, err);
}

int drain_status_remove(const char *home)
{
    char *path;
    int err = print_new(&path, "%s" DRAIN_STATUS, home);
    if (!err)
        err = path_remove(path);
    free(path);
    return err;
}

static int read_head(const struct part *part, struct drain_status *status)
{
    unsigned char head[TASKS_AT] = {0};
    int err = part_read(part, head, sizeof head, 0);
    *status = (struct drain_status){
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

int drain_status_read(const char *home, bool count, struct drain_status *status)
{
    struct part part;
    int err = open_status(home, READ_ONLY, &part);
    if (!err)
        err = read_head(&part, status);
    if (!err && count)
        err = count_missing(&part, &status->missing);
    err = close_and_free(&part, err);
    if (err != -ENOENT && err != -ESTALE)
        return err;
    *status = (struct drain_status){0};
    error_forget();
    return 0;
}

static int write_byte(const char *home, int64_t at, unsigned char byte)
{
    struct part part;
    int err = open_status(home, READ_WRITE, &part);
    return close_and_free(&part, err ? err : part_write(&part, &byte, 1, at));
}

/* If even this fails, the others give up when the heartbeat has stopped. */
void drain_status_note_failure(const char *home, int64_t identity)
{
    struct error cause = error_take();
    struct drain_status status;
    if (drain_status_read(home, false, &status) || status.identity == identity)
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

static int note_as_done(const struct staged_file *staged, const struct part *status)
{
    char signs[4 * KiB];
    int err = 0;
    memset(signs, 1, sizeof signs);
    for (int first = 0, run; !err && first < staged->nstreams; first += run) {
        int task = staged->streams[first].task;
        for (run = 1; first + run < staged->nstreams && run < (int)sizeof signs &&
                      staged->streams[first + run].task == task + run;)
            run++;
        err = part_write(status, signs, run, TASKS_AT + task);
    }
    return err ? err : part_sync(status);
}

static bool has_partial_pages(const struct staged_file *staged)
{
    for (const struct stream *it = staged->streams; it < staged->streams + staged->nstreams; it++)
        if (!is_page_aligned(it->start | it->stride | it->capacity))
            return staged->nstreams < staged->tasks;
    return false;
}

static int copy_staged(struct staged_file *staged, const char *target, const char *home)
{
    struct delivery delivery = {
        .target = {.will_sync = true}, .home = home, .last_beat = time(NULL)};
    char *pending;
    int err = print_new(&pending, "%s" PENDING, target);
    if (!err)
        err = ALLOCATE(delivery.bytes, MiB);
    if (!err)
        err = part_prepare(&delivery.target.part, pending, READ_WRITE);
    part_expect(&delivery.target.part, staged->identity);
    delivery.target.part.shares_pages = has_partial_pages(staged);
    if (!err)
        err = part_reopen(&delivery.target.part);
    for (int i = 0; !err && i < staged->nstreams; i++)
        err = copy_stream(&delivery, &staged->streams[i]);
    if (!err && !(err = channel_flush(&delivery.target)))
        err = part_sync(&delivery.target.part);
    err = first_error(err, channel_close(&delivery.target));
    channel_free(&delivery.target);
    free(delivery.bytes);
    if (!err)
        err = path_sync_name(pending);
    free(pending);
    return err;
}

int drain_file(struct staged_file *staged, const char *target, const char *home)
{
    struct part part;
    struct drain_status status;
    int err = open_status(home, READ_WRITE, &part);
    if (!err && !(err = read_head(&part, &status)) && status.identity != staged->identity)
        err = fail_in(home, ESTALE, "another writer has staged a container of this name");
    /* Its writer may have died before it had closed that file. */
    if (!err)
        err = check_pending(target, staged->identity);
    if (!err)
        err = copy_staged(staged, target, home);
    return close_and_free(&part, err ? err : note_as_done(staged, &part));
}

int check_not_superseded(const char *home)
{
    struct summary present, staged;
    int err = first_error(summarize(home, &present), summarize_pending(home, &staged));
    if (!err && staged.is_container && present.is_container &&
        present.stamp.generation > staged.stamp.generation)
        err = fail_in(home, ESTALE, "the staged container is older than the one that has the name");
    return err;
}

int drain_commit(const struct fileset *set, const struct buffer *homes, int64_t identity)
{
    struct reader rest = reader_of(homes);
    const char *home = take_text(&rest);
    struct summary first;
    bool committed;
    int err = summarize(home, &first);
    /* A repair may find the commit done. */
    if (!err && !is_closed_with(&first, identity) && !(err = check_not_superseded(home)) &&
        !(err = commit_first_file(home, identity, 0, &committed)))
        err = summarize(home, &first);
    while (!err && rest.left)
        err = complete_replacement(take_text(&rest), identity);
    if (!err && !fileset_is_custom(set) && fileset_remove_leftovers(set, &first))
        error_warn(-1);
    return err ? err : drain_status_remove(home);
}
