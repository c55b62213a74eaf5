/* The syntax of a mode: a comma-separated list of `word` or `word=value`. People type these, so
 * blanks and quotes around a name or a value, and the case of its letters, make no difference. */
#ifndef MODE_SYNTAX_H
#define MODE_SYNTAX_H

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

/* Whether the two are equal, but for the case of ASCII letters. The locale has no say. */
bool is(struct slice slice, const char *wanted);

/* A word without a value says yes. One with an empty value, as in `atomic=$UNSET`, says no. */
bool word_says_yes(const struct word *word);
bool word_says_no(const struct word *word);

/* These take something from the front of `rest`: that character if it is there, and the longest run
 * of characters that pass the test. */
bool take_char(struct slice *rest, char wanted);
struct slice take_while(struct slice *rest, int passes(int));

/* These three are negative for a text of another kind. A size may have a unit, as in 64M. A signal
 * is one of those that SIGNAL_NAMES lists. */
int64_t number_in(struct slice text);
int64_t size_in(struct slice text);
int signal_in(struct slice text);
#define SIGNAL_NAMES "USR1, USR2, TERM, INT, HUP, QUIT, ALRM, XCPU, URG or CONT"

/* As SIONlib reads a number: what does not start with one, NULL included, is 0. */
static inline int lenient_number(const char *text)
{
    return text ? (int)max64(-1, min64(strtoll(text, NULL, 10), INT_MAX)) : 0;
}

/* These refuse a value of another kind. In a path, ~ and $NAME are replaced as a shell would. */
int word_as_duration(const struct word *word, int64_t *duration);
int word_as_path(const struct word *word, char path[PATH_MAX]);
int refuse_value(const struct word *word, const char *wanted);

#endif
