/* The bracket around every public call on a handle. Inside it the cursor is up to date and errors
 * are values; at its end they become the call's result and a message. */
#ifndef API_CALL_H
#define API_CALL_H

#include "background/recorder.h"
#include "container/handles.h"
#include "opening/opening.h"

enum needs {
    ANY_HANDLE = 0,
    A_STREAM = 1,
    A_READER = 2 | A_STREAM,
    A_WRITER = 4 | A_STREAM, /* that has not lost data */
    KEY_VALUE = 8,
    A_CATALOG = 16 | A_READER, /* which is made if need be */
    MAY_RECORD = 32,           /* any other call first waits until a recorder's log is written */
    ADDS_TO_LIST = 64,         /* any other call first stores the lists that wait */
};

/* Sets *found, to NULL if the handle is not open. */
int call_begin(int sid, int needs, struct container **found);

/* Gives `result`, or `failure` if there is an error. */
int64_t call_end(struct container *container, int err, int64_t result, int failure);

static inline int call_status(struct container *container, int err)
{
    return (int)call_end(container, err, SION_SUCCESS, SION_NOT_SUCCESS);
}

/* The same for a call that moves data, and whose failure is 0. After a refusal a writer's container
 * lacks what the program meant to store, so it must not take the place of a whole one; and a
 * program that restarts from a series lacks a part of its state. */
int64_t call_end_transfer(struct container *container, int err, int64_t result);

/* What call_end_transfer does before call_end: makes the error the handle's fault if it belongs to
 * a series, or if it is a refusal to a writer with `atomic` or `stage`. Returns `err`. */
int call_reject_after(struct container *container, int err);

/* Reports the pending error and gives `failure`. `team` and `name` may be NULL. */
int call_report(const struct team *team, const char *name, int failure, bool quiet);

/* For a call on a name: gives 1, or reports the error and gives 0. */
static inline int call_result(const char *name, int err, bool quiet)
{
    return err ? call_report(NULL, name, SION_NOT_SUCCESS, quiet) : SION_SUCCESS;
}

/* As opening_begin, but it reports a failure. */
struct container *call_open(struct team *team, struct request *request, int err);

/* Closes and frees; `err` is what call_begin gave. */
int call_close(struct container *container, int err, int failure);

int count_bytes(const void *data, size_t size, size_t nitems, int64_t *bytes);

/* Exports the FILE if the program has asked for it, and the mode has one. */
int export_if_asked(struct container *container, FILE *const *fileptr);

/* A program may pass on the -1 of a failed series call as a handle or as a series. After the first
 * of these, calls that are given -1 fail without a message, until another failure is reported. The
 * second tells whether that applies to this number. */
void call_expect_followers(void);
bool call_follows_failure(int number);

/* Refuses a number that is not open, in a text with one %d. */
#define refuse_number(number, text)                                                                \
    (call_follows_failure(number) ? fail(E_FOLLOWS, text, number) : refuse(text, number))

/* describing.c: as call_end_transfer. But in a describing function that restores, a refusal is
 * noted as the mismatch of that name, which may be NULL. */
int64_t call_end_described(struct container *container, int err, const char *name, int64_t result,
                           int failure);

/* array_write.c */
int store_waiting_lists(struct container *container);

/* series.c: the checkpoint that the series with this number has open, or NULL. */
struct container *checkpoint_of_series(int number);

/* Fortran programs pass constants, in read-only memory, for values that they expect unchanged. */
static inline void give_int(int *output, int value)
{
    if (output && *output != value)
        *output = value;
}

/* The FILE to give after an export with this result. The reader of a series checks only the end, so
 * for a stream that is yet to be fetched it gets an empty one, and not NULL. */
FILE *file_for_program(struct container *container, int err);

#endif
