/* CRC32C, the one checksum of the format. */
#ifndef FORMAT_CRC_H
#define FORMAT_CRC_H

#include <isa-l/crc.h>
#include <isa-l/crc64.h>

#include "base/base.h"
#include "base/vectors.h"

/* Continues `crc`, which is 0 for the first bytes. */
static inline uint32_t crc32c(uint32_t crc, const void *data, size_t size)
{
    unsigned char *bytes = (unsigned char *)data;
    for (size_t done = 0, step; done < size; done += step) {
        step = min64((int64_t)(size - done), 1024 * MiB); /* ISA-L counts in an int */
        crc = ~crc32_iscsi(bytes + done, (int)step, ~crc);
    }
    vectors_clear();
    return crc;
}

static inline uint32_t crc_of_text(const char *text)
{
    return crc32c(0, text, strlen(text));
}

/* Likewise with 64 bits, for telling whether data are equal. */
static inline uint64_t crc64(uint64_t crc, const void *data, size_t size)
{
    crc = crc64_ecma_refl(crc, data, size);
    vectors_clear();
    return crc;
}

/* A number above 0 that stands for some bytes, where 32 bits would collide. */
static inline int64_t number_of_bytes(const void *data, size_t size)
{
    return (int64_t)(crc64(0, data, size) >> 2) + 1;
}

static inline int64_t number_of_text(const char *text)
{
    return number_of_bytes(text, strlen(text));
}

#endif
