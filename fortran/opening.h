/* The arguments of an open, on their way from Fortran to C and back.
 *
 * Programs pass literals, which sit in read-only memory, for arguments that the C calls store
 * into. So C works on copies, and a copy goes back only if it is an output in this direction, its
 * value has changed, and its place can be written. */
#ifndef SION_FORTRAN_OPENING_H
#define SION_FORTRAN_OPENING_H

#include <stdbool.h>
#include <stddef.h>

#include "sion_datatypes.h"
#include "text.h"

/* Where the program keeps an open's arguments. Those that a routine lacks stay NULL. */
struct open_arguments {
    struct text name, mode, newfname;
    int *ntasks, *nfiles, *fsblksize, *globalrank;
    sion_int64 *chunksize;
};

struct opening {
    struct open_arguments program;
    bool writes;

    /* The copies. Without memory a string is NULL, which the C call refuses on all tasks. */
    char *name, *mode, *newfname;
    int ntasks, nfiles, fsblksize, globalrank;
    sion_int64 chunksize;
};

struct opening _sion_opening_begin(struct open_arguments program);

/* Hands back the outputs unless the open failed, and frees the strings. */
void _sion_opening_end(struct opening *opening, int sid);

/* Only then has the program set its local communicator. */
static inline bool files_follow_communicator(const struct opening *opening)
{
    return opening->writes && opening->nfiles < 1;
}

#endif
