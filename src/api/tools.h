/* Calls on a handle that only libsion's own tools make. They are not exported. */
#ifndef API_TOOLS_H
#define API_TOOLS_H

#include "base/base.h"

#include <stddef.h>

/* The words in force on a handle, the site's and the implied ones included, as in "w,sync,atomic".
 * The text is from malloc; NULL on failure. */
char *mode_in_force(int sid);

/* Lets sion_fwrite copy key-value records that are framed already. Returns 1, or 0 on failure. */
int write_records_raw(int sid);

/* A part of an array's records, as sion_record_member has named it. */
struct record_member {
    const char *name; /* lasts until the close */
    int type, count;
    size_t offset;
    int big_endian; /* the byte order of its writer, in which the records still are */
};

/* Gives the number of an array's members, or -1. If `index` is below that, it fills in *member.
 * They come in the order of their names, and need not fit the records: judge_arrays tells. */
int record_members(int sid, const char *array, int index, struct record_member *member);

/* Whether an array was written as a list: 1 or 0, or -1 on failure. */
int array_is_list(int sid, const char *array);

/* The bytes of all boxes of an array: as they were given, and as they are stored, which is fewer if
 * they are compressed. Returns 1, or 0 on failure. */
int measure_array(int sid, const char *array, int64_t *written, int64_t *stored);

/* Calls `found` with each thing that would have failed a close with `complete`, in words. Returns
 * how many there are, or -1. */
int judge_arrays(int sid, void found(const char *flaw, void *context), void *context);

/* The same for each array in which tasks have written different values for one element. That is
 * legal with `overlaps=any`, and finding it reads data, so judge_arrays leaves it out. */
int judge_overlaps(int sid, void found(const char *flaw, void *context), void *context);

#endif
