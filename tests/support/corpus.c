/* Compares physical files with those that SIONlib wrote. */
#include "corpus.h"

#include <glob.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { FLAG2_OFFSET = 44 };

struct path corpus_path(const char *name)
{
    struct path path;
    snprintf(path.text, sizeof path.text, "%s/%s", CORPUS_DIR, name);
    return path;
}

unsigned char *load_file(const char *path, size_t *size)
{
    struct stat status;
    FILE *file = fopen(path, "rb");
    if (file && fstat(fileno(file), &status) == 0) {
        *size = (size_t)status.st_size;
        unsigned char *bytes = malloc(*size + 1);
        if (bytes && fread(bytes, 1, *size, file) == *size && fclose(file) == 0)
            return bytes;
    }
    perror(path);
    abort();
}

/* Undoes our additions, provided that flag2 points between the last table and the end. */
static void remove_trailer(unsigned char *bytes, size_t *size, size_t end_of_tables)
{
    uint64_t trailer;
    if (*size <= end_of_tables)
        return;
    memcpy(&trailer, bytes + FLAG2_OFFSET, sizeof trailer);
    if (trailer >= end_of_tables && trailer < *size) {
        memset(bytes + FLAG2_OFFSET, 0, sizeof trailer);
        *size = end_of_tables;
    }
}

static bool file_equals_corpus(const char *name, bool allow_trailer)
{
    size_t size, wanted_size, same = 0;
    unsigned char *bytes = load_file(name, &size);
    unsigned char *wanted = load_file(corpus_path(name).text, &wanted_size);
    if (allow_trailer)
        remove_trailer(bytes, &size, wanted_size);
    while (same < size && same < wanted_size && bytes[same] == wanted[same])
        same++;
    bool equal = same == size && same == wanted_size;
    if (!equal)
        fprintf(stderr, "%s: %zu bytes against %zu in the corpus, first difference at %zu\n", name,
                size, wanted_size, same);
    free(bytes);
    free(wanted);
    return equal;
}

bool equals_corpus(const char *container, bool allow_trailer)
{
    char pattern[NAME_MAX];
    glob_t ours = {0}, theirs = {0};
    snprintf(pattern, sizeof pattern, "%s*", container);
    bool equal = glob(pattern, 0, NULL, &ours) == 0 &&
                 glob(corpus_path(pattern).text, 0, NULL, &theirs) == 0 &&
                 ours.gl_pathc == theirs.gl_pathc;
    if (!equal)
        fprintf(stderr, "%s: %zu files against %zu in the corpus\n", container, ours.gl_pathc,
                theirs.gl_pathc);
    for (size_t i = 0; equal && i < ours.gl_pathc; i++)
        equal = file_equals_corpus(ours.gl_pathv[i], allow_trailer);
    globfree(&ours);
    globfree(&theirs);
    return equal;
}
