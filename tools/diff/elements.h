/* Comparing the elements of two arrays or attributes of one type and shape. They may come in any
 * order, so what is reported does not depend on how the arrays were cut. */
#ifndef TOOLS_DIFF_ELEMENTS_H
#define TOOLS_DIFF_ELEMENTS_H

#include <sion_array.h>

#include "../dump/values.h"
#include "diff.h"

/* A part of each element: all of it, a member of a record, or bytes between members. */
struct field {
    const char *name; /* of a member */
    int type, count;
    size_t offset;
    bool swap[SIDES]; /* it is not in the host's byte order */
};

/* A row of a table is known by its key, which is its id or else its number. */
enum key_kind { NO_KEY, ROW_NUMBER, SIGNED_ID, UNSIGNED_ID };

/* Added to a signed id, it gives a key with the same order. */
#define SIGNED_ID_BIAS (UINT64_C(1) << 63)

struct words words_of_key(enum key_kind kind, uint64_t key);

/* Where two elements differ most. */
struct difference {
    uint64_t key;
    sion_int64 index; /* row-major, or within the row that has the key */
    const struct field *field;
    int item;
    long double distance; /* infinite beside a NaN; negative if they are not two numbers */
    struct value {
        _Alignas(double) unsigned char bytes[2 * sizeof(double)];
        bool is_unwritten;
    } values[SIDES];
};

struct elements {
    int type, ndims;
    sion_int64 shape[SION_MAX_DIMS];
    struct field *fields;
    size_t nfields;
    struct tolerance tolerance;

    /* Of a column, whose shape is the number of elements that were compared. */
    enum key_kind key_kind;
    uint64_t key; /* of the row that is being compared */
    bool is_one_per_row;

    sion_int64 unequal;
    struct difference first, largest;
};

/* Elements that follow each other, from `index` on. */
void elements_compare(struct elements *it, sion_int64 index, sion_int64 count, const void *a,
                      const void *b);

/* One pair that stands for `count`, of which it is the first. NULL is an unwritten element. */
void elements_compare_alike(struct elements *it, sion_int64 index, sion_int64 count, const void *a,
                            const void *b);

void elements_report(const struct elements *it, struct diff *diff, const char *subject);

/* members.c: reports how the members of an array differ, and makes its fields, from malloc. */
bool compare_members(struct diff *diff, const char *array, struct elements *it);

#endif
