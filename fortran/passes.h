/* The calls of a Fortran describing function, which a restore makes several of.
 *
 * C's restore fills fields and columns only after the function has returned. By then a Fortran
 * argument may be gone: the compiler may have passed a temporary copy of it, at this call or at any
 * before it, and nothing tells such a copy from a variable. So C fills memory of our own, and the
 * function is called again. In that *pass* each call hands out what was read for it, at once.
 *
 * Every pass must name the same entries in the same order, and may add more only after a wait. */
#ifndef SION_FORTRAN_PASSES_H
#define SION_FORTRAN_PASSES_H

#include "base/error.h"
#include "sion_state.h"

/* The column from which the owners of a set's rows are found. */
struct owners_column {
    char *name; /* or NULL */
    int type, width;
    bool is_saved;
};

/* A field's box, a set, or a column. A save keeps only the sets. */
struct entry {
    struct entry *next, *next_set;
    const struct entry *set; /* of a column */
    int type;                /* 0 for a set */
    int64_t count;           /* of elements, or the rows that the program has given for a set */
    bool is_new;             /* in this pass */
    char *data;
    sion_int64 *offsets; /* of a ragged column */
    int64_t rows;        /* that a set has on this rank, or -1 after a failure */
    struct owners_column owners;
    char name[];
};

struct passes {
    bool restores;
    bool is_last;
    int waits, earlier_waits; /* so far in this pass, and in the one before */
    struct entry *first, **next, *sets;
};

/* Fortran's type(sion_state). */
struct io {
    int sid;
    struct passes *passes;
};

/* Both compilers pass a class(sion_state) as a record that begins with the object's address. */
typedef const struct io *const *object;

typedef void fortran_describe(const struct io *io);

/* The describing function for C, whose context is a fortran_describe. */
void make_passes(int sid, void *function);

/* Gives the entry that the pass before has named at this point, or else a new one. It is NULL after
 * a failure, and an error is then pending. */
struct entry *passes_next(struct passes *passes, const struct entry *set, const char *name,
                          int type, int64_t count);

/* NULL, with an error pending, if the set has not been named. */
struct entry *passes_set(const struct passes *passes, const char *name);

/* Fails the checkpoint or the restore with the pending error. */
static inline void give_up(const struct io *io)
{
    (void)sion_abandon(io->sid, NULL);
}

#endif
