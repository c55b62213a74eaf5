/* Single values as sionls prints them. */
#ifndef TOOLS_MANAGE_CELLS_H
#define TOOLS_MANAGE_CELLS_H

#include "base/base.h"

struct cell {
    char text[32];
};

/* A negative number is shown as `unknown`. */
struct cell number_or(int64_t number, const char *unknown);

struct cell size_of(int64_t bytes);
struct cell local_time(int64_t seconds_since_1970);

/* Prints the JSON member of that name on stdout, and a comma. A `text` of NULL is null. JSON is
 * Unicode and a path is any bytes, so a text that has to be escaped is also given as MEMBER_hex. */
bool print_json_text(const char *member, const char *text);

#endif
