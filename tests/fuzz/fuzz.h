/* What the fuzz targets share. Every input is a physical file, so the tools can show a finding.
 * A failed check aborts, which is what a fuzzer looks for. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <stdio.h>

#include "../support/check.h"
#include "format/index.h"

/* Each target defines this. It may change the bytes, which are a copy. */
void fuzz(char *bytes, int64_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A read outside the bytes is a broken promise. */
struct source memory_source(const char *bytes, int64_t size);

/* Whether a parser succeeded. If not, it must have blamed the file, in words. */
bool accepted(int err);

/* What the layers above take for granted in a decoded slot, and in all of a closed file. */
void check_sound_slot(const struct index *index, const struct slot *slot, int64_t file_size);
void check_sound_index(const struct index *index, int64_t file_size);

/* Sets flag2 to 0, after which no checksum guards the file. */
void drop_trailer(char *bytes, int64_t size);

/* Gives a handle from sion_open for a file with these bytes, or -1. */
int open_bytes(const char *bytes, int64_t size);

#endif
