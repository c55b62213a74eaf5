/* Each thread's pending error and last message. */
#include "base/error.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

static _Thread_local struct error pending;
static _Thread_local char last[PATH_MAX + sizeof pending.text + 40];

struct error *error_pending(void)
{
    return &pending;
}

void error_note(int code, const char *path, const char *format, ...)
{
    if (pending.code)
        return;
    pending.code = code;
    pending.origin = -1;
    pending.names_file = path != NULL;
    int used = path ? snprintf(pending.text, sizeof pending.text, "%.*s: ", PATH_MAX, path) : 0;

    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(pending.text + used, sizeof pending.text - used, format, arguments);
    va_end(arguments);
}

int error_adopt(const struct error *error)
{
    if (!pending.code)
        pending = *error;
    return error->code;
}

void error_forget(void)
{
    pending.code = 0;
}

static bool filtered_out(const char *variable, int number)
{
    const char *value = getenv(variable);
    long only = value ? strtol(value, NULL, 10) : -1;
    return only >= 0 && number >= 0 && number != only;
}

void error_report(const char *name, int rank, int thread, int result, bool quiet)
{
    char origin[32] = "";
    if (pending.origin >= 0)
        (void)snprintf(origin, sizeof origin, " (on task %d)", pending.origin);
    if (name && !pending.names_file)
        (void)snprintf(last, sizeof last, "%.*s: %.*s%s", PATH_MAX, name, (int)sizeof pending.text,
                       pending.text, origin);
    else
        (void)snprintf(last, sizeof last, "%s%s", pending.text, origin);
    pending.code = 0;

    /* A name may hold anything, but the message is one line. */
    for (char *at = last; *at; at++)
        if (iscntrl((unsigned char)*at))
            *at = '?';

    if (quiet || filtered_out("SION_ERROR_MSG_RANK", rank) ||
        filtered_out("SION_ERROR_MSG_THREAD", thread))
        return;
    (void)fprintf(stderr, "SION_ERROR_RETURN on rank %d, rc=%d: %s\n", rank, result, last);
}

const char *error_last(void)
{
    return last;
}

void error_warn(int rank)
{
    if (!filtered_out("SION_ERROR_MSG_RANK", rank))
        (void)fprintf(stderr, "SION_WARNING on rank %d: %s\n", rank, pending.text);
    pending.code = 0;
}
