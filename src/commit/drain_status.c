/* The drain status is a ticket, a heartbeat, a byte that tells of a failure, and then a byte for
 * each part. The file is opened anew for every look, as that is what makes a network file system
 * show what other nodes have written. */
#include "commit/drain_status.h"

#include "fileset/names.h"
#include "os/part.h"

enum { HEARTBEAT_AT = 8, FAILED_AT = 9, PARTS_AT = 16 };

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

int drain_status_create(const char *home, int64_t ticket, int parts, bool durable)
{
    struct part part = {0};
    uint64_t stored = ordered64(ticket, false);
    /* A new file, so that a drain of an earlier container cannot write to it. */
    char *path = NULL;
    int err = drain_status_remove(home);
    if (!err && !(err = print_new(&path, "%s" DRAIN_STATUS, home)))
        err = part_create(&part, path, 0, 0666);
    free(path);
    /* The ticket comes last, since a thread that sees it may write at once. */
    if (!err && !(err = part_truncate(&part, PARTS_AT + parts)))
        err = part_write(&part, &stored, sizeof stored, 0);
    if (!err && durable)
        err = part_sync(&part);
    return part_close_and_free(&part, err);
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
    unsigned char head[PARTS_AT] = {0};
    int err = part_read(part, head, sizeof head, 0);
    *status = (struct drain_status){
        .ticket = take64(&(struct reader){.next = (char *)head, .left = sizeof head}),
        .heartbeat = head[HEARTBEAT_AT],
        .failed = head[FAILED_AT]};
    return err;
}

static int count_missing(const struct part *part, int64_t *missing)
{
    char signs[4 * KiB];
    int64_t size;
    int err = part_size(part, &size);
    for (int64_t at = PARTS_AT; !err && at < size; at += sizeof signs) {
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
    err = part_close_and_free(&part, err);
    /* It may just be being made, or removed. */
    if (err != -ENOENT && err != -ESTALE && err != -E_DAMAGED)
        return err;
    *status = (struct drain_status){0};
    error_forget();
    return 0;
}

static int write_byte(const char *home, int64_t at, unsigned char byte)
{
    struct part part;
    int err = open_status(home, READ_WRITE, &part);
    return part_close_and_free(&part, err ? err : part_write(&part, &byte, 1, at));
}

/* If even this fails, the others give up when the heartbeat has stopped. */
void drain_status_note_failure(const char *home, int64_t ticket)
{
    struct error cause = error_take();
    struct drain_status status = {0};
    if (drain_status_read(home, false, &status) || status.ticket == ticket)
        (void)write_byte(home, FAILED_AT, 1);
    error_restore(&cause);
}

int drain_status_beat(const char *home, unsigned char heartbeat)
{
    return write_byte(home, HEARTBEAT_AT, heartbeat);
}

int drain_status_note_parts(const char *home, int64_t ticket, const int32_t *parts, size_t count)
{
    char signs[4 * KiB];
    struct part part;
    struct drain_status status;
    int err = open_status(home, READ_WRITE, &part);
    if (!err && !(err = read_head(&part, &status)) && status.ticket != ticket)
        err = fail_in(home, ESTALE, "another writer has staged a container of this name");
    memset(signs, 1, sizeof signs);
    for (size_t first = 0, run; !err && first < count; first += run) {
        for (run = 1; first + run < count && run < sizeof signs &&
                      parts[first + run] == parts[first] + (int)run;)
            run++;
        err = part_write(&part, signs, run, PARTS_AT + parts[first]);
    }
    return part_close_and_free(&part, err ? err : part_sync(&part));
}
