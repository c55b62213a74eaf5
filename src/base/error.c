/* Each thread's pending error and last message. */
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/escape.h"

static _Thread_local struct error pending;
static _Thread_local char last_raw[PATH_MAX + sizeof pending.text + 40], last[sizeof last_raw];

static _Thread_local int last_cause;

static int cause_of(int code)
{
    static const struct {
        int cause, codes[4];
    } causes[] = {
        {SION_CAUSE_USAGE, {E_REFUSED, EINVAL, EOVERFLOW, EILSEQ}},
        {SION_CAUSE_USAGE, {EISDIR, ENAMETOOLONG, ESHUTDOWN, EBADF}},
        {SION_CAUSE_USAGE, {E_OUT_OF_REACH}},
        {SION_CAUSE_NOT_FOUND, {ENOENT, ENOTDIR}},
        {SION_CAUSE_UNCLOSED, {E_UNCLOSED, EBUSY}},
        {SION_CAUSE_DAMAGED, {E_DAMAGED, E_NO_TRAILER, E_FOREIGN, E_UNCOVERED}},
        {SION_CAUSE_TOO_NEW, {E_TOO_NEW}},
        {SION_CAUSE_PERMISSION, {EACCES, EPERM, EROFS}},
        {SION_CAUSE_NO_SPACE, {ENOSPC, EDQUOT, EFBIG}},
        {SION_CAUSE_NO_MEMORY, {ENOMEM}},
        {SION_CAUSE_REJECTED, {E_REJECTED, E_MISMATCH}},
    };
    for (size_t i = 0; i < sizeof causes / sizeof *causes; i++)
        for (int k = 0; k < 4; k++)
            if (causes[i].codes[k] == -code)
                return causes[i].cause;
    return SION_CAUSE_IO;
}

const char *error_name(int code)
{
    return -code < E_REFUSED ? strerror(-code) : "the library has refused or found damage";
}

struct error *error_pending(void)
{
    return &pending;
}

static __attribute__((format(printf, 3, 0))) void
compose(char text[sizeof pending.text], const char *path, const char *format, va_list arguments)
{
    int used = path ? snprintf(text, sizeof pending.text, "%.*s: ", PATH_MAX, path) : 0;
    (void)vsnprintf(text + used, sizeof pending.text - used, format, arguments);
}

void error_note(int code, const char *path, const char *format, ...)
{
    if (pending.code)
        return;
    pending.code = code;
    pending.cause = cause_of(code);
    pending.origin = -1;
    pending.names_file = path != NULL;

    va_list arguments;
    va_start(arguments, format);
    compose(pending.text, path, format, arguments);
    va_end(arguments);
}

void error_append(const char *format, ...)
{
    size_t used = strlen(pending.text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(pending.text + used, sizeof pending.text - used, format, arguments);
    va_end(arguments);
}

void error_name_file(const char *name)
{
    struct error before = pending;
    if (before.code && !before.names_file)
        (void)snprintf(pending.text, sizeof pending.text, "%.1000s: %.3000s", name, before.text);
    pending.names_file = true;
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
        (void)snprintf(last_raw, sizeof last_raw, "%.*s: %.*s%s", PATH_MAX, name,
                       (int)sizeof pending.text, pending.text, origin);
    else
        (void)snprintf(last_raw, sizeof last_raw, "%s%s", pending.text, origin);
    pending.code = 0;
    last_cause = pending.cause;
    escape_text(last, sizeof last, last_raw);

    if (quiet || filtered_out(VARIABLE("ERROR_MSG_RANK"), rank) ||
        filtered_out(VARIABLE("ERROR_MSG_THREAD"), thread))
        return;
    (void)fprintf(stderr, "SION_ERROR_RETURN on rank %d, rc=%d: %s\n", rank, result, last);
}

const char *error_last(void)
{
    return last;
}

const char *error_last_raw(void)
{
    return last_raw;
}

int error_last_cause(void)
{
    return last_cause;
}

static void print_warning(int rank, const char *raw)
{
    char text[sizeof last];
    escape_text(text, sizeof text, raw);
    if (!filtered_out(VARIABLE("ERROR_MSG_RANK"), rank))
        (void)fprintf(stderr, "SION_WARNING on rank %d: %s\n", rank, text);
}

void error_warn(int rank)
{
    print_warning(rank, pending.text);
    pending.code = 0;
}

void warn(int rank, const char *path, const char *format, ...)
{
    char text[sizeof pending.text];
    va_list arguments;
    va_start(arguments, format);
    compose(text, path, format, arguments);
    va_end(arguments);
    print_warning(rank, text);
}

void print_notice(const char *label, const char *path, const char *format, ...)
{
    char text[sizeof pending.text];
    va_list arguments;
    va_start(arguments, format);
    compose(text, path, format, arguments);
    va_end(arguments);
    char escaped[sizeof last];
    escape_text(escaped, sizeof escaped, text);
    (void)fprintf(stderr, "%s: %s\n", label, escaped);
}
