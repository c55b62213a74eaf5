/* The syntax of a mode: a comma-separated list of `word` or `word=value`. */
#ifndef CONTAINER_WORDS_H
#define CONTAINER_WORDS_H

#include "base/error.h"

/* Some characters of a longer text. */
struct slice {
    const char *text; /* NULL: absent */
    int length;
};

struct word {
    struct slice name, value;
};

/* Takes the next word from *text, which ends as NULL. */
bool next_word(const char **text, struct word *word);

/* For what people type: without the blanks and quotes around it. */
struct slice trimmed(struct slice slice);

static inline bool is(struct slice slice, const char *wanted)
{
    return slice.text && strlen(wanted) == (size_t)slice.length &&
           !memcmp(slice.text, wanted, slice.length);
}

/* These refuse a value that is not of their kind. A switch without a value is on. */
int word_as_switch(const struct word *word, bool *on);
int word_as_count(const struct word *word, int *count);
int word_as_size(const struct word *word, int64_t *size);
int word_as_path(const struct word *word, char path[PATH_MAX]);
int refuse_value(const struct word *word, const char *wanted);

#endif
