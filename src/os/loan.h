/* A part as lent to the program for its own I/O: a FILE, or the bare descriptor.
 *
 * The library reaches the part by position and never needs the file offset, so the offset is how
 * the two sides talk. On entry to a call the library notices where the program left it, and before
 * returning it leaves it at the cursor. */
#ifndef OS_LOAN_H
#define OS_LOAN_H

#include "os/part.h"
#include "os/peek.h"

struct loan {
    FILE *file; /* the stream in use, if one is lent */
    struct mark mark;
    bool active;
    bool may_have_patched; /* since the library last cleared this */
    bool has_sought;       /* the program has called fseek on a writer */
    bool hopped;           /* the last move was over a small read */
    int64_t position;      /* as last noticed or left */
    FILE *own;             /* the library's stream; `file` differs if the program set a second */
    char *own_buffer;
    size_t buffer_size; /* a wish for more than the usual */
};

int loan_file(struct loan *loan, const struct part *part);
void loan_descriptor(struct loan *loan);

/* Makes `file` the stream in use; NULL goes back to the library's own. */
int loan_switch(struct loan *loan, const struct part *part, FILE *file);

/* Gives an unused stream a buffer of at least `size` bytes. */
int loan_enlarge_buffer(struct loan *loan, const struct part *part, size_t size);

/* Sets loan->position. `expected` is where it stands if the program has not moved it. */
int loan_notice(struct loan *loan, const struct part *part, int64_t expected);
/* `has_read` says that the library has just read up to there, and may go on. */
int loan_leave(struct loan *loan, const struct part *part, int64_t position, bool has_read);

/* Writes through the FILE, in order with the program's own bytes. */
int loan_write(struct loan *loan, const struct part *part, const void *data, size_t size,
               int64_t at);
int loan_flush(struct loan *loan, const struct part *part);

/* Like a flush, but the caller is to write the bytes, which end at loan->position. */
static inline bool loan_can_surrender(const struct loan *loan)
{
    return PEEK_CAN_TAKE && loan->file && loan->file == loan->own;
}
int loan_surrender(struct loan *loan, const struct part *part, const char **bytes, size_t *size);

/* The program has closed the stream in use, or the descriptor. */
void loan_lost(struct loan *loan, struct part *part);
int loan_end(struct loan *loan, const struct part *part);

/* For a loan that never reached the program. */
void loan_free(struct loan *loan);

#endif
