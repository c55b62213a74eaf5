/* Reserving the standard streams, and printing escaped lines to them. */
#include "console.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/escape.h"
#include "sion_const.h"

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

char *console_escape(const char *text)
{
    size_t room = WIDEST_ESCAPE * strlen(text) + 1;
    char *escaped = malloc(room);
    if (escaped)
        escape_text(escaped, room, text);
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

void console_version(const char *tool)
{
    printf("SIONlib utility %s (Version %d.%dp%d, fileformat version %d)\nlibsion %s\n", tool,
           SION_MAIN_VERSION, SION_SUB_VERSION, SION_VERSION_PATCHLEVEL, SION_FILEFORMAT_VERSION,
           LIBSION_VERSION_TEXT);
}
