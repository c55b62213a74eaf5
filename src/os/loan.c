/* Sharing a file's offset with the program. */
#include "os/loan.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    WRITE_BUFFER = 256 * KiB,
    READ_BUFFER = 64 * KiB, /* a seek throws it away */
    SKIP_BY_READING = 4 * KiB,
};

static int give_buffer(struct loan *loan, const struct part *part)
{
    size_t size = max64(part->writable ? WRITE_BUFFER : READ_BUFFER, (int64_t)loan->buffer_size);
    char *buffer = malloc(size);
    if (!buffer)
        return out_of_memory();
    if (setvbuf(loan->own, buffer, _IOFBF, size)) {
        free(buffer);
        return fail_errno(part->path, "give the stream a buffer");
    }
    free(loan->own_buffer);
    loan->own_buffer = buffer;
    loan->buffer_size = size;
    return 0;
}

int loan_file(struct loan *loan, const struct part *part)
{
    if (loan->own)
        return loan->file ? 0 : loan_switch(loan, part, NULL);
    /* On a descriptor of its own, the stream can be closed without taking the part with it. It is
     * write-only so that seeking never reads a block that belongs to another task. */
    int fd = fcntl(part->fd, F_DUPFD_CLOEXEC, 0);
    FILE *file = fd < 0 ? NULL : fdopen(fd, part->writable ? "w" : "r");
    if (!file) {
        int err = fail_errno(part->path, "open a stream");
        if (fd >= 0)
            (void)close(fd);
        return err;
    }
    loan->own = loan->file = file;
    loan->active = true;
    loan->position = -1;
    return give_buffer(loan, part);
}

void loan_descriptor(struct loan *loan)
{
    if (!loan->active)
        loan->position = -1;
    loan->active = true;
}

int loan_switch(struct loan *loan, const struct part *part, FILE *file)
{
    int err = loan_flush(loan, part);
    loan->file = file ? file : loan->own;
    loan->active = loan->file != NULL;
    loan->position = -1;
    loan->mark = (struct mark){0};
    return err;
}

int loan_enlarge_buffer(struct loan *loan, const struct part *part, size_t size)
{
    if (size <= loan->buffer_size)
        return 0;
    loan->buffer_size = size;
    return loan->own ? give_buffer(loan, part) : 0;
}

/* Saves ftello a system call each time, where the answer cannot go stale: once a stream holds
 * bytes, the program must flush it before it may move the descriptor. */
static void refresh_offset(FILE *file, bool writing)
{
    bool buffering = peek_is_buffering(file, writing);
    if (!buffering && !writing)
        peek_set_offset(file, -1);
    else if (!buffering || !peek_knows_offset(file))
        peek_set_offset(file, lseek(fileno(file), 0, SEEK_CUR));
}

int loan_notice(struct loan *loan, const struct part *part, int64_t expected)
{
    FILE *file = loan->file;
    if (file && peek_is_at(file, &loan->mark, part->writable)) {
        loan->position = expected;
        return 0;
    }
    /* Only an empty stream, which could not be marked, may still be as the library left it. */
    if (!file || file != loan->own || loan->mark.next || !peek_only_appended(file))
        loan->may_have_patched = true;
    if (file && file == loan->own && part->writable && peek_has_sought(file))
        loan->has_sought = true;
    if (file && part->writable && ferror_unlocked(file))
        return fail_in(part->path, EIO, "bytes were lost: a write to the FILE failed (%s?)",
                       strerror(ENOSPC));
    if (file && part->writable)
        peek_set_offset(file, -1); /* the descriptor may have moved without a trace */
    if (!file || (part->writable && peek_is_drained(file))) {
        loan->position = lseek(file ? fileno(file) : part->fd, 0, SEEK_CUR);
    } else {
        refresh_offset(file, part->writable);
        loan->position = ftello(file);
    }
    return loan->position < 0 ? fail_errno(part->path, "tell the file position") : 0;
}

/* Only a run of small reads by the library is worth filling the stream's buffer for. Otherwise it
 * stays empty, and the descriptor stands at the cursor. */
static int move_reader(struct loan *loan, int64_t from, int64_t to, bool has_read)
{
    char skipped[SKIP_BY_READING];
    FILE *file = loan->file;
    bool hop = from >= 0 && to > from && to - from <= SKIP_BY_READING;
    bool worth_it = hop && (peek_is_buffering(file, false) || (has_read && loan->hopped));
    loan->hopped = hop && has_read;
    if (worth_it && fread(skipped, to - from, 1, file) == 1)
        return 0;
    /* fseeko would read a buffer that may never be wanted, and leave the descriptor beyond it. */
    clearerr(file);
    if (fflush(file))
        return -1;
    peek_set_offset(file, -1);
    return lseek(fileno(file), to, SEEK_SET) < 0 ? -1 : 0;
}

static int move(struct loan *loan, const struct part *part, int64_t position, bool has_read)
{
    FILE *file = loan->file;
    int64_t from = loan->position;
    loan->position = position;
    if (from == position)
        return 0;
    if (file && !part->writable)
        return move_reader(loan, from, position, has_read) ? fail_errno(part->path, "seek") : 0;
    if (file && !peek_is_drained(file))
        return fseeko(file, position, SEEK_SET) ? fail_errno(part->path, "write") : 0;
    if (lseek(file ? fileno(file) : part->fd, position, SEEK_SET) < 0)
        return fail_errno(part->path, "seek");
    if (file)
        peek_set_offset(file, position);
    return 0;
}

int loan_leave(struct loan *loan, const struct part *part, int64_t position, bool has_read)
{
    int err = move(loan, part, position, has_read);
    loan->mark = (struct mark){0};
    if (err || !loan->file || loan->file != loan->own)
        return err;
    if (!peek_knows_offset(loan->file))
        refresh_offset(loan->file, part->writable);
    loan->mark = peek_mark(loan->file, part->writable);
    return 0;
}

int loan_write(struct loan *loan, const struct part *part, const void *data, size_t size,
               int64_t at)
{
    int err = move(loan, part, at, false);
    if (!err && (fwrite_unlocked(data, 1, size, loan->file) != size || ferror_unlocked(loan->file)))
        err = fail_errno(part->path, "write");
    loan->position = at + (int64_t)size;
    return err;
}

int loan_flush(struct loan *loan, const struct part *part)
{
    return loan->file && fflush(loan->file) ? fail_errno(part->path, "write") : 0;
}

int loan_surrender(struct loan *loan, const struct part *part, const char **bytes, size_t *size)
{
    *size = peek_take(loan->file, bytes);
    loan->mark = (struct mark){0};
    peek_set_offset(loan->file, loan->position);
    if (*size && lseek(fileno(loan->file), loan->position, SEEK_SET) < 0)
        return fail_errno(part->path, "seek");
    return 0;
}

void loan_lost(struct loan *loan, struct part *part)
{
    if (loan->active && !loan->file)
        part->is_open = false;
    if (loan->file == loan->own)
        loan->own = NULL;
    loan->file = NULL;
    loan->active = false;
    loan->may_have_patched = true;
}

int loan_end(struct loan *loan, const struct part *part)
{
    int err = 0;
    if (loan->file && loan->file != loan->own && fclose(loan->file))
        err = fail_errno(part->path, "close the second stream");
    if (loan->own && fclose(loan->own))
        err = first_error(err, fail_errno(part->path, "write"));
    free(loan->own_buffer);
    *loan = (struct loan){0};
    return err;
}

void loan_free(struct loan *loan)
{
    if (loan->own)
        (void)fclose(loan->own);
    free(loan->own_buffer);
}
