/* Names may hold any byte, and must not command the terminal. The locale is not asked, so that a
 * report is the same in a batch job as at the prompt. */
#include "console.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool console_reserve(void)
{
    /* An output is held by a folder: /dev/null would swallow data that is sent to /dev/stdout. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open(fd == STDIN_FILENO ? "/dev/null" : "/", O_RDONLY) < 0) {
            perror("cannot replace a closed standard stream");
            return false;
        }
    return true;
}

static bool is_printable(uint32_t code)
{
    bool controls = code < 0x20 || (code >= 0x7f && code < 0xa0);
    bool breaks_or_reorders =
        (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    bool no_character = (code >= 0xd800 && code <= 0xdfff) || code > 0x10ffff;
    return !controls && !breaks_or_reorders && !no_character;
}

/* The length of the printable character that starts here, or 0. */
static int printable_length(const unsigned char *at)
{
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    if (*at < 0x80)
        return is_printable(*at) && !(at[0] == '\\' && at[1] == 'x');
    if (*at < 0xc0 || *at >= 0xf8)
        return 0;
    int length = *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
    uint32_t code = *at & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    return code >= smallest[length] && is_printable(code) ? length : 0;
}

char *console_escape(const char *text)
{
    enum { WIDEST = sizeof "\\xNN" - 1 };
    char *escaped = malloc(WIDEST * strlen(text) + 1), *to = escaped;
    if (!escaped)
        return NULL;
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        int length = printable_length(at);
        if (!length)
            to += snprintf(to, WIDEST + 1, "\\x%02x", *at++);
        while (length--)
            *to++ = (char)*at++;
    }
    *to = '\0';
    return escaped;
}

void console_vline(FILE *to, const char *speaker, const char *format, va_list args)
{
    char *raw, *line = NULL;
    if (vasprintf(&raw, format, args) >= 0) {
        line = console_escape(raw);
        free(raw);
    }
    if (!line) {
        /* A report that lacks a line must not end well. */
        fprintf(stderr, "out of memory for the line '%s'\n", format);
        if (to != stderr)
            exit(EXIT_FAILURE);
        return;
    }
    fprintf(to, "%s%s%s\n", speaker ? speaker : "", speaker ? ": " : "", line);
    free(line);
}

void console_line(FILE *to, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    console_vline(to, NULL, format, args);
    va_end(args);
}
