/* Named arrays and lists, which any number of tasks can read back, however many wrote them.
 *
 * They are written to a `keyval` handle without communication, and read through sion_open or
 * sion_paropen_any_mpi. Arrays are row-major and counted in elements. An int result is 1 for
 * success and 0 for failure. */
#ifndef SION_SION_ARRAY_H
#define SION_SION_ARRAY_H

#include "sion_common.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SION_MAX_DIMS 8

#define SION_TYPE_INT8 0x101
#define SION_TYPE_INT16 0x102
#define SION_TYPE_INT32 0x104
#define SION_TYPE_INT64 0x108
#define SION_TYPE_UINT8 0x201
#define SION_TYPE_UINT16 0x202
#define SION_TYPE_UINT32 0x204
#define SION_TYPE_UINT64 0x208
#define SION_TYPE_FLOAT32 0x304
#define SION_TYPE_FLOAT64 0x308
#define SION_TYPE_COMPLEX64 0x408
#define SION_TYPE_COMPLEX128 0x410
#define SION_TYPE_RECORD(bytes) (-(int)(bytes)) /* never converted */

/* The bytes of one element. */
#define SION_TYPE_SIZE(type) ((type) < 0 ? -(type) : (type) % 0x100)

/* Writes one box of the array. Where boxes overlap, the higher task wins, and within a task the
 * later call. A name has 1 to 1024 bytes. */
int sion_array_write(int sid, const char *name, int type, int ndims, const sion_int64 *shape,
                     const sion_int64 *start, const sion_int64 *count, const void *data);

/* Adds to this task's share of a list: a one-dimensional array of the shares in task order. */
int sion_list_write(int sid, const char *name, int type, sion_int64 count, const void *data);

/* The number of arrays and lists, or -1; and their names in byte order, which last until close. */
int sion_array_count(int sid);
const char *sion_array_name(int sid, int index);

/* Any output may be NULL. `shape` needs room for the array's dimensions. */
int sion_array_inquire(int sid, const char *name, int *type, int *ndims, sion_int64 *shape);

/* Reads, along each dimension, `count` blocks of `block` elements that lie `stride` apart, from
 * `start` on. NULL for `stride` or `block` means ones. The result is packed, in the host's byte
 * order. */
int sion_array_read(int sid, const char *name, const sion_int64 *start, const sion_int64 *stride,
                    const sion_int64 *count, const sion_int64 *block, void *data);

/* Share number `part` of `items` split over `parts`. Shares differ by at most one item. */
int sion_split(sion_int64 items, int parts, int part, sion_int64 *start, sion_int64 *count);

#ifdef __cplusplus
}
#endif

#endif
