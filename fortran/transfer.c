/* Fortran's reads and writes, on the C calls. */
#include "transfer.h"

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "sion_generic.h"

/* As a size_t, a negative count would let a read run far past the program's buffer. */
static bool counts_are_valid(sion_int64 size, sion_int64 nitems)
{
    if (size >= 0 && nitems >= 0)
        return true;
    (void)refuse("negative count in a transfer of %lld items of %lld bytes", nitems, size);
    return false;
}

/* Invalid counts become ones that the C call refuses too. It reports the pending error, keeps its
 * appointment with other tasks, and remembers that a write is missing. */
#define DEFINE_TRANSFER(operation, bytes, call)                                                    \
    TRANSFER(_sion_fortran_##operation##bytes, bytes)                                              \
    {                                                                                              \
        *rc = (count##bytes)(counts_are_valid(*size, *nitems)                                      \
                                 ? call(data, (size_t)(*size), (size_t)(*nitems), *sid)            \
                                 : call(data, SIZE_MAX, SIZE_MAX, *sid));                          \
    }

DEFINE_TRANSFER(write, 4, sion_fwrite)
DEFINE_TRANSFER(write, 8, sion_fwrite)
DEFINE_TRANSFER(read, 4, sion_fread)
DEFINE_TRANSFER(read, 8, sion_fread)
DEFINE_TRANSFER(coll_write, 4, sion_coll_fwrite)
DEFINE_TRANSFER(coll_write, 8, sion_coll_fwrite)
