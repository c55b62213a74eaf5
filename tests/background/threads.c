/* Threads that each write serial containers in the background, all at the same time. */
#include <pthread.h>
#include <stdio.h>

#include "../support/harness.h"
#include "../support/payload.h"
#include "sion.h"

enum { WRITERS = 6, ROUNDS = 3, PIECE = 5003, PIECES = 60 };

struct writer {
    pthread_t thread;
    const char *mode;
    int number;
    bool ok;
};

static bool move_payload(const struct writer *writer, const char *mode, int version)
{
    char name[32], piece[PIECE];
    snprintf(name, sizeof name, "c%d", writer->number);
    int tasks = 1, files = 1, label = 0, *labels = &label;
    sion_int64 chunk = 65536, *chunks = &chunk;
    sion_int32 block = 4096;
    FILE *file;
    int sid = sion_open(name, mode, &tasks, &files, &chunks, &block, &labels,
                        writer->number % 2 ? &file : NULL);
    bool ok = sid >= 0;
    for (int64_t at = 0; ok && at < (int64_t)PIECES * PIECE; at += PIECE) {
        if (*mode == 'w') {
            payload_fill(piece, version, at, PIECE);
            ok = sion_fwrite(piece, 1, PIECE, sid) == PIECE;
        } else {
            ok = sion_fread(piece, 1, PIECE, sid) == PIECE &&
                 payload_matches(piece, version, at, PIECE);
        }
    }
    return sid >= 0 && sion_close(sid) == SION_SUCCESS && ok;
}

static void *write_and_read(void *argument)
{
    struct writer *writer = argument;
    for (int round = 0; writer->ok && round < ROUNDS; round++) {
        int version = round * WRITERS + writer->number;
        writer->ok =
            move_payload(writer, writer->mode, version) && move_payload(writer, "r", version);
    }
    return NULL;
}

static void run_writers(const char *mode)
{
    struct writer writers[WRITERS];
    for (int i = 0; i < WRITERS; i++) {
        writers[i] = (struct writer){.mode = mode, .number = i, .ok = true};
        REQUIRE_EQ(pthread_create(&writers[i].thread, NULL, write_and_read, &writers[i]), 0);
    }
    for (int i = 0; i < WRITERS; i++) {
        REQUIRE_EQ(pthread_join(writers[i].thread, NULL), 0);
        CHECK(writers[i].ok);
    }
}

static void writers_share_a_small_buffer(void)
{
    run_writers("w,async=4K");
}

static void reopening_waits_for_the_staged_copy(void)
{
    run_writers("w,async=100K,stage=.");
}

RUN_TESTS(TEST(writers_share_a_small_buffer), TEST(reopening_waits_for_the_staged_copy))
