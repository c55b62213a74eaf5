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
#define SION_TYPE_BOOL 0x601                    /* one byte, 0 or 1 */
#define SION_TYPE_RECORD(bytes) (-(int)(bytes)) /* its byte order is never changed */
#define SION_TYPE_TEXT 0x501 /* UTF-8, in elements of one byte; for attributes and members */

/* The bytes of one element. */
#define SION_TYPE_SIZE(type) ((type) < 0 ? -(type) : (type) % 0x100)

/* One task's part of an array, and where that lies in the task's buffer. */
typedef struct {
    int ndims;
    sion_int64 shape[SION_MAX_DIMS]; /* of the whole array */
    sion_int64 start[SION_MAX_DIMS], count[SION_MAX_DIMS];
    sion_int64 memory_shape[SION_MAX_DIMS]; /* of the buffer, halos included; all 0: packed */
    sion_int64 memory_start[SION_MAX_DIMS]; /* where the box begins in the buffer */
} sion_box;

/* Writes one box of the array. Where boxes overlap, the higher task wins, and within a task the
 * later call. A name has 1 to 1024 bytes. */
int sion_box_write(int sid, const char *name, int type, const sion_box *box, const void *data);

/* Reads any box, and leaves the rest of the buffer alone. Both widen numbers, and refuse an array
 * of any other type or shape. The second is collective, and takes each stored byte from the file
 * system about once, however the array is cut now. A rank that wants nothing gives it NULL for the
 * box. */
int sion_box_read(int sid, const char *name, int type, const sion_box *box, void *data);
int sion_coll_box_read(int sid, const char *name, int type, const sion_box *box, void *data);

/* The boxes with elements that were written, by task and then in the order of the calls. A list has
 * a box for each call. An absent name has 0; -1 means failure. Either output may be NULL. */
sion_int64 sion_box_count(int sid, const char *name);
int sion_box_inquire(int sid, const char *name, sion_int64 index, sion_box *box, int *task);

/* As sion_box_write, from a packed buffer. */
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

/* Names `count` elements of `type`, at byte `offset` of each SION_TYPE_RECORD element of an array,
 * for HDF5 and NumPy. A reader names them before it reads, and gets each by its name. */
int sion_record_member(int sid, const char *array, const char *member, int type, int count,
                       size_t offset);

/* Attributes: of an array, or of the container if `array` is NULL. One task may write an attribute,
 * or many; the lowest task's last value counts. It has at most 16 MiB.
 *
 * An array with the attribute "_FillValue", one element of its type, is sparse: what nobody wrote
 * reads as that value. The text "dimensions" names its axes, separated by blanks. */
int sion_attr_write(int sid, const char *array, const char *name, int type, sion_int64 count,
                    const void *values);

/* Stores at most `room` elements, and after text a NUL if there is room. Returns the count that was
 * written; or -1, also if the attribute is absent or of another type. */
sion_int64 sion_attr_read(int sid, const char *array, const char *name, int type, sion_int64 room,
                          void *values);

/* The number of attributes, or -1; and their names in byte order, which last until close. */
int sion_attr_count(int sid, const char *array);
const char *sion_attr_name(int sid, const char *array, int index, int *type);

/* Share number `part` of `items` split over `parts`. Shares differ by at most one item. */
int sion_split(sion_int64 items, int parts, int part, sion_int64 *start, sion_int64 *count);

#ifdef __cplusplus
}
#endif

#endif
