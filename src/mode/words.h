/* The syntax of a mode: a comma-separated list of `word` or `word=value`. People type these, so
 * blanks and quotes around a name or a value, and the case of its letters, make no difference. */
#ifndef MODE_WORDS_H
#define MODE_WORDS_H

#include <strings.h>

#include "base/error.h"

/* Some characters of a longer text. */
struct slice {
    const char *text; /* NULL: absent */
    int length;
};

struct word {
    struct slice name, value;
};

/* Takes the next word from *text, which ends as NULL. Empty words are skipped. */
bool next_word(const char **text, struct word *word);

/* Without the blanks and quotes around it. */
struct slice trimmed(struct slice slice);

static inline bool is(struct slice slice, const char *wanted)
{
    return slice.text && strlen(wanted) == (size_t)slice.length &&
           !strncasecmp(slice.text, wanted, slice.length);
}

/* A word without a value says yes. One with an empty value, as in `atomic=$UNSET`, says no. */
bool word_says_yes(const struct word *word);
bool word_says_no(const struct word *word);

/* These refuse a value that is not of their kind. In a path, $NAME is that variable's value. */
int word_as_switch(const struct word *word, bool *on);
int word_as_count(const struct word *word, int *count);
int word_as_size(const struct word *word, int64_t *size);
int word_as_path(const struct word *word, char path[PATH_MAX]);
int refuse_value(const struct word *word, const char *wanted);

#endif
