/* Fortran's reads and writes: three operations, with counts of 4 or 8 bytes.
 *
 * The modules reach these through checked_data.c. The external names, such as fsion_write_, are
 * synonyms that exist once for each kind of count, in separate libraries, so that the link line
 * chooses. */
#ifndef SION_FORTRAN_TRANSFER_H
#define SION_FORTRAN_TRANSFER_H

#include "sion_datatypes.h"

typedef sion_int32 count4;
typedef sion_int64 count8;

#define TRANSFER(name, bytes)                                                                      \
    void name(void *data, const count##bytes *size, const count##bytes *nitems, const int *sid,    \
              count##bytes *rc)

TRANSFER(_sion_fortran_write4, 4);
TRANSFER(_sion_fortran_write8, 8);
TRANSFER(_sion_fortran_read4, 4);
TRANSFER(_sion_fortran_read8, 8);
TRANSFER(_sion_fortran_coll_write4, 4);
TRANSFER(_sion_fortran_coll_write8, 8);

#define DEFINE_SYNONYM(name, operation, bytes)                                                     \
    TRANSFER(name, bytes)                                                                          \
    {                                                                                              \
        _sion_fortran_##operation##bytes(data, size, nitems, sid, rc);                             \
    }

/* With a name for each type, a file can move several without the compiler seeing a mismatch. */
#define DEFINE_SYNONYMS(name, operation, bytes)                                                    \
    DEFINE_SYNONYM(name##_, operation, bytes)                                                      \
    DEFINE_SYNONYM(name##_integer_, operation, bytes)                                              \
    DEFINE_SYNONYM(name##_real_, operation, bytes)                                                 \
    DEFINE_SYNONYM(name##_double_, operation, bytes)                                               \
    DEFINE_SYNONYM(name##_complex_, operation, bytes)                                              \
    DEFINE_SYNONYM(name##_logical_, operation, bytes)                                              \
    DEFINE_SYNONYM(name##_character_, operation, bytes)

#define DEFINE_EXTERNAL_TRANSFERS(bytes)                                                           \
    DEFINE_SYNONYMS(fsion_write, write, bytes)                                                     \
    DEFINE_SYNONYMS(fsion_fwrite, write, bytes)                                                    \
    DEFINE_SYNONYMS(fsion_read, read, bytes)                                                       \
    DEFINE_SYNONYMS(fsion_fread, read, bytes)                                                      \
    DEFINE_SYNONYMS(fsion_coll_fwrite_mpi, coll_write, bytes)                                      \
    DEFINE_SYNONYMS(fsion_coll_fread_mpi, read, bytes)

#endif
