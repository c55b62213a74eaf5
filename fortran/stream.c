/* Fortran's calls on an open handle, other than transfers: moving in a stream, and queries. */
#include <stdint.h>
#include <string.h>

#include "externals.h"
#include "sion_common.h"

void fsion_ensure_free_space_(const int *sid, const sion_int64 *bytes, int *ierr)
{
    *ierr = sion_ensure_free_space(*sid, *bytes);
}

void fsion_flush_(const int *sid, int *ierr)
{
    *ierr = sion_flush(*sid);
}

void fsion_truncate_(const int *sid, const sion_int64 *length, int *ierr)
{
    *ierr = sion_truncate(*sid, *length);
}

void fsion_feof_(const int *sid, int *eof)
{
    *eof = sion_feof(*sid);
}

void fsion_seek_(const int *sid, const int *rank, const int *chunk, const sion_int64 *pos,
                 int *ierr)
{
    *ierr = sion_seek(*sid, *rank, *chunk, *pos);
}

sion_int64 fsion_bytes_avail_in_block_(const int *sid)
{
    return sion_bytes_avail_in_block(*sid);
}

sion_int64 fsion_get_position_(const int *sid)
{
    return sion_get_position(*sid);
}

void fsion_get_bytes_written_(const int *sid, sion_int64 *bytes)
{
    *bytes = sion_get_bytes_written(*sid);
}

void fsion_get_bytes_read_(const int *sid, sion_int64 *bytes)
{
    *bytes = sion_get_bytes_read(*sid);
}

void fsion_get_fileno_(const int *sid, int *descriptor)
{
    /* A posix handle has only the descriptor, and any other only the FILE. */
    FILE *file = sion_get_fp(*sid);
    *descriptor = file ? fileno(file) : sion_get_fd(*sid);
}

void fsion_swap_(void *target, void *source, const int *size, const int *n, const int *do_swap,
                 int *rc)
{
    sion_swap(target, source, *size, *n, *do_swap);
    *rc = SION_SUCCESS;
}

void fsion_get_endianness_(int *endianness)
{
    *endianness = sion_get_endianness();
}

void fsion_get_endianess_(int *endianness)
{
    fsion_get_endianness_(endianness);
}

void fsion_get_file_endianness_(const int *sid, int *endianness)
{
    *endianness = sion_get_file_endianness(*sid);
}

void fsion_get_file_endianess_(const int *sid, int *endianness)
{
    fsion_get_file_endianness_(sid, endianness);
}

void fsion_endianness_swap_needed_(const int *sid, int *needed)
{
    *needed = sion_endianness_swap_needed(*sid);
}

/* What sion_get_locations says; all zero if it fails. */
struct locations {
    int result, ntasks, maxblocks;
    sion_int64 globalskip, start_of_varheader;
    sion_int64 *chunksizes, *globalranks, *blockcount, *blocksizes;
};

static struct locations locations_of(int sid)
{
    struct locations at = {0};
    at.result =
        sion_get_locations(sid, &at.ntasks, &at.maxblocks, &at.globalskip, &at.start_of_varheader,
                           &at.chunksizes, &at.globalranks, &at.blockcount, &at.blocksizes);
    return at;
}

void fsion_get_chunksizes_(const int *sid, sion_int64 *chunksizes, int *ierr)
{
    struct locations at = locations_of(*sid);
    *ierr = at.chunksizes ? SION_SUCCESS : NO_TABLE;
    for (int task = 0; at.chunksizes && task < at.ntasks; task++)
        chunksizes[task] = at.chunksizes[task];
}

void fsion_get_globalranks_(const int *sid, int *globalranks, int *ierr)
{
    struct locations at = locations_of(*sid);
    *ierr = at.globalranks ? SION_SUCCESS : NO_TABLE;
    for (int task = 0; at.globalranks && task < at.ntasks; task++)
        globalranks[task] = (int)at.globalranks[task];
}

void fsion_get_mapping_spec_(const int *sid, int *mapping_size, int *numfiles, int *ierr)
{
    sion_int32 *table = NULL;
    *ierr = sion_get_mapping(*sid, mapping_size, &table, numfiles) ? SION_SUCCESS : NO_TABLE;
}

void fsion_get_mapping_(const int *sid, int *mapping, int *ierr)
{
    int ntasks = 0;
    int numfiles = 0;
    sion_int32 *table = NULL;
    *ierr = sion_get_mapping(*sid, &ntasks, &table, &numfiles) && table ? SION_SUCCESS : NO_TABLE;
    if (*ierr == SION_SUCCESS)
        memcpy(mapping, table, 2 * (size_t)ntasks * sizeof *table);
}

/* The last two calls give the addresses of their tables, as integers. */

void fsion_get_locations_(const int *sid, int *ntasks, int *maxblocks, sion_int64 *globalskip,
                          sion_int64 *start_of_varheader, sion_int64 *chunksizes,
                          sion_int64 *globalranks, sion_int64 *blockcount, sion_int64 *blocksizes,
                          int *ierr)
{
    struct locations at = locations_of(*sid);
    *ntasks = at.ntasks;
    *maxblocks = at.maxblocks;
    *globalskip = at.globalskip;
    *start_of_varheader = at.start_of_varheader;
    *chunksizes = (intptr_t)at.chunksizes;
    *globalranks = (intptr_t)at.globalranks;
    *blockcount = (intptr_t)at.blockcount;
    *blocksizes = (intptr_t)at.blocksizes;
    *ierr = at.result;
}

void fsion_get_current_locations_(const int *sid, int *ntasks, sion_int64 *positions,
                                  sion_int64 *chunks, int *ierr)
{
    sion_int64 *position_table = NULL;
    sion_int64 *chunk_table = NULL;
    *ierr = sion_get_current_locations(*sid, ntasks, &position_table, &chunk_table);
    *positions = (intptr_t)position_table;
    *chunks = (intptr_t)chunk_table;
}
