/* Names may hold any byte, but a message is one line of text, and must not command the terminal. */
#ifndef BASE_ESCAPE_H
#define BASE_ESCAPE_H

#include <stddef.h>

enum { WIDEST_ESCAPE = sizeof "\\xNN" - 1 };

/* Copies as much of `text` as fits in `room` bytes, with a NUL. Each byte that is not part of a
 * printable UTF-8 character is written as \xNN. So is a backslash before an x, which keeps
 * different names apart. A text must therefore be escaped only once. */
void escape_text(char *to, size_t room, const char *text);

#endif
