/* The comparison of two containers, A and B. A function returns false if it could not compare; a
 * difference is no failure. */
#ifndef TOOLS_DIFF_DIFF_H
#define TOOLS_DIFF_DIFF_H

#include <string.h>

#include "../common/input.h"
#include "../common/tool.h"

enum side { A, B, SIDES };

struct tolerance {
    double absolute, relative;
    bool is_bitwise;
};

struct diff {
    struct input in[SIDES];
    bool is_flawless[SIDES]; /* its arrays have no holes or disputes */
    struct tolerance tolerance;
    bool quiet, differs;
};

/* One line on stdout about a difference. */
#define diff_report(diff, ...)                                                                     \
    ((diff)->differs = true, (diff)->quiet ? (void)0 : tool_say(__VA_ARGS__))

/* One line on stderr about how something was compared. */
#define diff_note(diff, ...) ((diff)->quiet ? (void)0 : tool_note(__VA_ARGS__))

/* What a line is about, such as "attribute unit of array T". There is room for two names. */
struct subject {
    char text[2100];
};

/* For walking through two sorted lists of names, where NULL is the end. Leaves only the name that
 * comes first, on both sides if both have it, and returns it. */
static inline const char *keep_first_name(const char *names[SIDES])
{
    int order = names[A] && names[B] ? strcmp(names[A], names[B]) : 0;
    if (order)
        names[order < 0 ? B : A] = NULL;
    return names[A] ? names[A] : names[B];
}

bool compare_streams(struct diff *diff);
bool compare_arrays(struct diff *diff);

/* `array` is NULL for the containers' own. */
bool compare_attributes(struct diff *diff, const char *array);

#endif
