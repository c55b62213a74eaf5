/* Numbers are widened a block at a time, by way of int64_t or double. */
#include "array/conversion.h"

enum { BLOCK = 256 };

static int family_of(int type)
{
    return type >> 8;
}

static bool is_of_family(int type, int other)
{
    return family_of(type) == family_of(other);
}

bool is_widening(int from, int to)
{
    if (from == to)
        return true;
    if (from < 0 || to < 0 || element_size(to) <= element_size(from))
        return false;
    /* A float holds all integers of half its size. */
    return is_of_family(from, to) ||
           (is_integer_type(from) &&
            (is_of_family(to, SION_TYPE_INT8) || is_of_family(to, SION_TYPE_FLOAT32)));
}

/* The elements need not be aligned. */
#define LOAD(type, block)                                                                          \
    for (int64_t i = 0; i < count; i++) {                                                          \
        type number;                                                                               \
        memcpy(&number, from + i * pitch, sizeof number);                                          \
        (block)[i] = number;                                                                       \
    }                                                                                              \
    break

#define STORE(type, block)                                                                         \
    for (int64_t i = 0; i < count; i++)                                                            \
        memcpy(to + i * pitch, &(type){(type)(block)[i]}, sizeof(type));                           \
    break

union block {
    int64_t integers[BLOCK];
    double reals[BLOCK];
};

static void load(union block *block, int type, const char *from, int64_t pitch, int64_t count)
{
    switch (type) {
    case SION_TYPE_INT8:
        LOAD(int8_t, block->integers); /* NOLINT(bugprone-signed-char-misuse,cert-str34-c) */
    case SION_TYPE_INT16:
        LOAD(int16_t, block->integers);
    case SION_TYPE_INT32:
        LOAD(int32_t, block->integers);
    case SION_TYPE_UINT8:
        LOAD(uint8_t, block->integers);
    case SION_TYPE_UINT16:
        LOAD(uint16_t, block->integers);
    case SION_TYPE_UINT32:
        LOAD(uint32_t, block->integers);
    default:
        LOAD(float, block->reals);
    }
}

static void store(const union block *block, int type, char *to, int64_t pitch, int64_t count)
{
    switch (type) {
    case SION_TYPE_INT16:
    case SION_TYPE_UINT16:
        STORE(uint16_t, block->integers);
    case SION_TYPE_INT32:
    case SION_TYPE_UINT32:
        STORE(uint32_t, block->integers);
    case SION_TYPE_INT64:
    case SION_TYPE_UINT64:
        STORE(int64_t, block->integers);
    case SION_TYPE_FLOAT32:
        STORE(float, block->reals);
    default:
        STORE(double, block->reals);
    }
}

static void widen_numbers(char *to, int to_type, int64_t to_pitch, const char *from, int from_type,
                          int64_t from_pitch, int64_t count)
{
    union block block;
    bool becomes_real = is_integer_type(from_type) && !is_integer_type(to_type);
    for (int64_t done = 0, step; done < count; done += step) {
        step = min64(count - done, BLOCK);
        load(&block, from_type, from + done * from_pitch, from_pitch, step);
        for (int64_t i = 0; becomes_real && i < step; i++)
            block.reals[i] = (double)block.integers[i];
        store(&block, to_type, to + done * to_pitch, to_pitch, step);
    }
}

static void convert_part(struct conversion_part part, char *to, int64_t to_pitch, const char *from,
                         int64_t from_pitch, int64_t count)
{
    to += part.to_at;
    from += part.from_at;
    if (part.from == part.to) {
        for (int64_t i = 0; i < count; i++)
            memcpy(to + i * to_pitch, from + i * from_pitch, part.count * element_size(part.to));
        return;
    }
    if (part.from == SION_TYPE_COMPLEX64)
        part =
            (struct conversion_part){SION_TYPE_FLOAT32, SION_TYPE_FLOAT64, .count = 2 * part.count};
    for (int64_t k = 0; k < part.count; k++)
        widen_numbers(to + k * element_size(part.to), part.to, to_pitch,
                      from + k * element_size(part.from), part.from, from_pitch, count);
}

void convert(const struct conversion *conversion, char *to, int64_t to_pitch, const char *from,
             int64_t from_pitch, int64_t count)
{
    for (int64_t done = 0; done < count; done += BLOCK)
        for_each_item (const struct conversion_part, part, conversion->parts)
            convert_part(*part, to + done * to_pitch, to_pitch, from + done * from_pitch,
                         from_pitch, min64(count - done, BLOCK));
}

void widen(void *to, int to_type, const void *from, int from_type, int64_t count)
{
    if (count)
        convert_part((struct conversion_part){from_type, to_type, .count = 1}, to,
                     element_size(to_type), from, element_size(from_type), count);
}
