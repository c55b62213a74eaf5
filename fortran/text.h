/* Fortran's strings, on their way to C and back. */
#ifndef SION_FORTRAN_TEXT_H
#define SION_FORTRAN_TEXT_H

#include <string.h>

#include "array/description.h"

/* A CHARACTER(*) argument: padded with blanks, not terminated. */
struct text {
    char *chars;
    size_t length;
};

/* Without trailing blanks. Some programs end their strings with char(0), as for a C function. */
static inline size_t trimmed_length(struct text text)
{
    size_t length = strnlen(text.chars, text.length);
    while (length > 0 && text.chars[length - 1] == ' ')
        length--;
    return length;
}

/* For the caller to free; NULL without memory. */
static inline char *trimmed_copy(struct text text)
{
    return strndup(text.chars, trimmed_length(text));
}

/* The name of an array, attribute or member. One that is too long stays so, for C to refuse. */
struct name {
    char text[MAX_ARRAY_NAME + 2];
};

static inline struct name name_of(char *chars, size_t length)
{
    struct name name = {""};
    length = trimmed_length((struct text){chars, length});
    memcpy(name.text, chars, length < sizeof name.text ? length : sizeof name.text - 1);
    return name;
}

/* Copies `string` into the argument, cut or padded with blanks. If the program has passed a
 * constant, nothing is stored. It is in opening.c, beside the test for constants. */
void _sion_store_padded(struct text text, const char *string);

#endif
