/* Finding the reference containers, and comparing ours with them. Does not use CUnit. */
#ifndef TESTS_CORPUS_H
#define TESTS_CORPUS_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

struct path {
    char text[PATH_MAX];
};

struct path corpus_path(const char *name);

/* The whole file, to be freed by the caller. Aborts if it cannot be read. */
unsigned char *load_file(const char *path, size_t *size);

/* Whether the current folder holds exactly the physical files of that corpus container, replicas
 * included, with the same bytes. With `allow_trailer`, flag2 may point at more bytes after those.
 * Prints the first difference. */
bool equals_corpus(const char *container, bool allow_trailer);

#endif
