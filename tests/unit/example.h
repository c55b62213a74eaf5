/* Indexes made by hand. */
#ifndef TESTS_EXAMPLE_H
#define TESTS_EXAMPLE_H

#include "../support/harness.h"
#include "format/index.h"

/* The only file of a container, with slots of these sizes, not yet laid out. */
static inline struct index index_of(int32_t fsblksize, int slots, const int64_t *sizes)
{
    struct index index = {0};
    header_init(&index.header, "example", false, false);
    index.header.fsblksize = fsblksize;
    index.header.files = 1;
    REQUIRE_EQ(index_add_slots(&index, slots), 0);
    for (int i = 0; i < slots; i++)
        index.slots[i] = (struct slot){.label = i, .size = sizes[i]};
    return index;
}

/* A list of numbers, as two arguments: its length and its address. */
#define LIST(...) COUNT(((int64_t[]){__VA_ARGS__})), ((int64_t[]){__VA_ARGS__})

static inline void add_chunks(struct contents *contents, int chunks, const int64_t *fills)
{
    for (int chunk = 0; chunk < chunks; chunk++)
        REQUIRE_EQ(contents_add_chunk(contents, fills[chunk]), 0);
}

static inline void add_piece(struct contents *contents, int64_t at, uint32_t length)
{
    struct piece piece = {.at = at, .length = length, .crc = 0xC0DE0000 + length};
    REQUIRE_EQ(contents_add_piece(contents, piece), 0);
}

static inline void check_same_contents(const struct contents *got, const struct contents *want)
{
    REQUIRE_EQ(got->chunks, want->chunks);
    REQUIRE_EQ(got->npieces, want->npieces);
    for (int chunk = 0; chunk < want->chunks; chunk++)
        CHECK_EQ(got->fills[chunk], want->fills[chunk]);
    for (int64_t i = 0; i < want->npieces; i++) {
        CHECK_EQ(got->pieces[i].at, want->pieces[i].at);
        CHECK_EQ(got->pieces[i].length, want->pieces[i].length);
        CHECK_EQ(got->pieces[i].crc, want->pieces[i].crc);
    }
}

/* Gives the error back, and drops its message so that the next one is recorded. */
static inline int forgotten(int err)
{
    error_forget();
    return err;
}

static inline int read_image(const void *image, void *data, size_t size, int64_t at)
{
    const struct buffer *bytes = image;
    REQUIRE(at >= 0 && at + size <= bytes->size);
    memcpy(data, bytes->data + at, size);
    return 0;
}

/* An image is a file in memory. */
static inline struct source source_of(const struct buffer *image)
{
    return (struct source){"image", (int64_t)image->size, read_image, image};
}

static inline void write_image(struct buffer *image, int64_t at, const void *data, size_t size)
{
    while (image->size < at + size && !image->failed)
        put(image, "", 1);
    REQUIRE(image->data && !image->failed);
    memcpy(image->data + at, data, size);
}

#endif
