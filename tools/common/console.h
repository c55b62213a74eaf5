/* The standard streams of every tool, the benchmarks included. What is meant for them reaches no
 * file, and what reaches them is text. */
#ifndef TOOLS_CONSOLE_H
#define TOOLS_CONSOLE_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

/* Comes before anything is opened, or a file would take the number of a closed stream. Writing to
 * such a stream still fails. */
bool console_reserve(void);

/* A copy from malloc, or NULL, that is escaped as base/escape.h says. */
char *console_escape(const char *text);

/* Prints one line, escaped and in one piece. A `speaker` goes in front, with a colon. */
void console_line(FILE *to, const char *format, ...) __attribute__((format(printf, 2, 3)));
void console_vline(FILE *to, const char *speaker, const char *format, va_list args)
    __attribute__((format(printf, 3, 0)));

/* What --version prints: SIONlib's line, which scripts parse, and then libsion's own version. */
void console_version(const char *tool);

#endif
