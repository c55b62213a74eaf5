/* The data that tests write: an endless sequence per task, in which no byte is 0. */
#ifndef TESTS_PAYLOAD_H
#define TESTS_PAYLOAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline unsigned char payload_byte(int task, int64_t index)
{
    return (unsigned char)(1 + (37 * (int64_t)task + index + index / 251) % 251);
}

static inline void payload_fill(void *data, int task, int64_t from, size_t size)
{
    unsigned char *bytes = data;
    for (size_t i = 0; i < size; i++)
        bytes[i] = payload_byte(task, from + (int64_t)i);
}

static inline bool payload_matches(const void *data, int task, int64_t from, size_t size)
{
    const unsigned char *bytes = data;
    for (size_t i = 0; i < size; i++)
        if (bytes[i] != payload_byte(task, from + (int64_t)i))
            return false;
    return true;
}

#endif
