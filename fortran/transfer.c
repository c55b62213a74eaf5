/* Fortran's reads and writes, on the C calls. */
#include "transfer.h"

#include <stdbool.h>

#include "sion_generic.h"

/* As a size_t, a negative count would let a read run far past the program's buffer. */
static bool counts_are_valid(sion_int64 size, sion_int64 nitems, int sid)
{
    if (size >= 0 && nitems >= 0)
        return true;
    (void)fprintf(stderr,
                  "SION_ERROR_RETURN on rank -1, rc=0: handle %d: negative count in a transfer of "
                  "%lld items of %lld bytes\n",
                  sid, nitems, size);
    return false;
}

/* A refused transfer becomes an empty one, because other tasks may be waiting in theirs. */
#define DEFINE_TRANSFER(operation, bytes, call)                                                    \
    TRANSFER(_sion_fortran_##operation##bytes, bytes)                                              \
    {                                                                                              \
        *rc = (count##bytes)(counts_are_valid(*size, *nitems, *sid)                                \
                                 ? call(data, (size_t)(*size), (size_t)(*nitems), *sid)            \
                                 : call(data, 0, 0, *sid));                                        \
    }

DEFINE_TRANSFER(write, 4, sion_fwrite)
DEFINE_TRANSFER(write, 8, sion_fwrite)
DEFINE_TRANSFER(read, 4, sion_fread)
DEFINE_TRANSFER(read, 8, sion_fread)
DEFINE_TRANSFER(coll_write, 4, sion_coll_fwrite)
DEFINE_TRANSFER(coll_write, 8, sion_coll_fwrite)
DEFINE_TRANSFER(coll_read, 4, sion_coll_fread)
DEFINE_TRANSFER(coll_read, 8, sion_coll_fread)
