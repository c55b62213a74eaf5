/* Changes a stream of one chunk, and makes its checksums right. */
#ifndef TESTS_FORGE_H
#define TESTS_FORGE_H

#include <stdbool.h>
#include <stdint.h>

enum { CUT = -1 };

/* Gives a byte this value, or ends the stream before it. False if there is no such byte. */
bool forge(const char *path, int stream, int64_t at, int value);

#endif
