/* Bytes in memory: a buffer that grows as it is written, and a reader that cannot overrun.
 * Both remember a failure, so a run of calls needs one check, at its end. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include "base/error.h"

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

struct buffer {
    char *data;
    size_t size, room;
    bool big_endian; /* the order of put32 and put64 */
    bool failed;
};

struct reader {
    const char *next;
    size_t left;
    bool big_endian;
    bool failed;
};

/* Returns `size` new bytes at the end for the caller to fill, or NULL. */
void *buffer_extend(struct buffer *buffer, size_t size) SHARED(buffer_extend);

/* Gives a buffer without room that much, as allocate_pages does, if it can be had. */
void buffer_reserve(struct buffer *buffer, size_t size);

static inline void put(struct buffer *buffer, const void *data, size_t size)
{
    void *to = size ? buffer_extend(buffer, size) : NULL;
    if (to)
        memcpy(to, data, size);
}

static inline int buffer_status(const struct buffer *buffer)
{
    return buffer->failed ? out_of_memory() : 0;
}

static inline void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

/* Both convert either way between the host's order and the given one. */
static inline uint32_t ordered32(uint32_t value, bool big_endian)
{
    return big_endian == HOST_IS_BIG_ENDIAN ? value : __builtin_bswap32(value);
}

static inline uint64_t ordered64(uint64_t value, bool big_endian)
{
    return big_endian == HOST_IS_BIG_ENDIAN ? value : __builtin_bswap64(value);
}

/* Reverses the bytes of each item. */
void reverse_each(void *items, size_t size, size_t count);

void put32(struct buffer *buffer, uint32_t value);
void put64(struct buffer *buffer, uint64_t value);
void put_text(struct buffer *buffer, const char *text);            /* with its NUL */
void put_formatted(struct buffer *buffer, const char *format, ...) /* without one */
    __attribute__((format(printf, 2, 3)));

/* Past the end, view gives NULL and the others give zeros. */
const void *view(struct reader *reader, size_t size) SHARED(view);
void take(struct reader *reader, void *data, size_t size) SHARED(take);
int32_t take32(struct reader *reader);
int64_t take64(struct reader *reader);
const char *take_text(struct reader *reader);

/* `array` is the address of a pointer to items. The first allocates `count` of them, zeroed; the
 * second makes room for `count`, keeping those there are. */
int allocate(void *array, size_t count, size_t item) SHARED(allocate);
int grow(void *array, size_t *room, size_t count, size_t item);
#define ALLOCATE(array, count) allocate(&(array), count, sizeof *(array))

#define HUGE_PAGE (2 * MiB)

/* Room for the system to copy into, not zeroed. It starts on a page: at the few bytes past one
 * where malloc puts large blocks, some processors copy at a fifth of their speed. Large room
 * is in huge pages if the system gives them, from which another process copies faster. */
int allocate_pages(void *bytes, size_t size) SHARED(allocate_pages);

/* Allocates `count` items as above, and takes them from the reader. */
int take_array(struct reader *reader, void *array, size_t count, size_t item);
#define TAKE_ARRAY(reader, array, count) take_array(reader, &(array), count, sizeof *(array))

static inline struct reader reader_of(const struct buffer *buffer)
{
    return (struct reader){.next = buffer->data, .left = buffer->size};
}

/* Over a buffer that holds items of one type. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the first two arguments declare a variable */
#define for_each_item(type, each, buffer)                                                          \
    for (type *each = (void *)(buffer).data;                                                       \
         each && (const char *)each < (buffer).data + (buffer).size; each++)

/* A binary search. `is_before` is an expression in `index` that holds for the first few of `count`
 * items, and for no others. This sets `index` to their number. */
#define bisect(index, count, is_before)                                                            \
    for (int64_t low_ = 0, high_ = (int64_t)(count);                                               \
         ((index) = low_ + (high_ - low_) / 2) < high_;)                                           \
    (is_before) ? (low_ = (index) + 1) : (high_ = (index))

/* NOLINTEND(bugprone-macro-parentheses) */

/* Stores a formatted string from malloc. */
int print_new(char **text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For sorting numbers of the type int64_t. */
static inline int by_number64(const void *left, const void *right)
{
    return compare64(*(const int64_t *)left, *(const int64_t *)right);
}

/* qsort, but linear for the usual input, which is in order. */
void sort(void *array, size_t count, size_t item, int compare(const void *, const void *));

#endif
