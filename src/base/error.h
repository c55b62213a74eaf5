/* Errors are values: 0, or a negative errno. The words that go with a value wait in the thread
 * until the public call reports them, once. The first error wins. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/base.h"
#include "sion_const.h"

struct error {
    int32_t code;       /* 0: none */
    int32_t cause;      /* a SION_CAUSE_ constant */
    int32_t origin;     /* the task that met it, once it has travelled; else -1 */
    int32_t names_file; /* whether the text starts with a path */
    char text[PATH_MAX + 500];
};

/* A relative name is made absolute by putting the working folder and this before it. To the system
 * it is one slash. It lets messages show the name as the program gave it. */
#define ANCHOR "/.//./"

static inline const char *path_shown(const char *path)
{
    const char *anchor = strstr(path, ANCHOR);
    return anchor ? anchor + strlen(ANCHOR) : path;
}

/* The error that awaits its report. */
struct error *error_pending(void) SHARED(error_pending);

/* Makes an error pending, unless one is. `path` may be NULL. */
void error_note(int code, const char *path, const char *format, ...) SHARED(error_note)
    __attribute__((format(printf, 3, 4)));

/* Adds to the words of the pending error. */
void error_append(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Makes an error pending that was kept, or that came from another task. Returns its code. */
int error_adopt(const struct error *error) SHARED(error_adopt);

/* Drops the pending error, for a caller that has an alternative. */
void error_forget(void);

/* Sets the pending error aside, to try something else; and brings it back in place of any other. */
static inline struct error error_take(void)
{
    struct error error = *error_pending();
    error_forget();
    return error;
}

static inline void error_restore(const struct error *error)
{
    *error_pending() = *error;
}

/* Turns the pending error into the thread's last message, and prints it unless told to be quiet.
 * `name` is the container's, or NULL; `result` is what the public call is about to return. */
void error_report(const char *name, int rank, int thread, int result, bool quiet);
const char *error_last(void);
int error_last_cause(void);

/* Prints, and drops, a pending error that does not fail the call. */
void error_warn(int rank);

/* Prints a warning about the file at `path`, and leaves a pending error alone. */
void warn(int rank, const char *path, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Prints a line that the program has asked for, after this label. */
void print_notice(const char *label, const char *path, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#define fail_in(path, code, ...) (error_note(-(code), path, __VA_ARGS__), -(code))
#define fail(code, ...) fail_in(NULL, code, __VA_ARGS__)
#define damaged(path, ...) fail_in(path, EBADMSG, __VA_ARGS__)

/* A refusal is the caller's mistake and has changed nothing, so the handle stays sound. Its code is
 * one that no file operation gives. */
#define REFUSED (-EDOM)
#define refuse(...) fail(EDOM, __VA_ARGS__)

/* For an error that has just been made, and whose code does not tell its cause. */
static inline int with_cause(int cause, int err)
{
    error_pending()->cause = cause;
    return err;
}

#define refuse_absent(...) with_cause(SION_CAUSE_NOT_FOUND, refuse(__VA_ARGS__))

static inline int out_of_memory(void)
{
    return fail(ENOMEM, "out of memory");
}

/* For a system call that has just failed to do `action`. */
static inline int fail_errno(const char *path, const char *action)
{
    int code = errno;
    if (code <= 0)
        code = EIO;
    return fail_in(path, code, "cannot %s: %s", action, strerror(code));
}

/* The errors that say something about a file, and not about the attempt to read it. */
static inline bool is_absent_or_unsound(int err)
{
    return err == -ENOENT || err == -EBADMSG || err == -ENOMSG || err == -EINPROGRESS ||
           err == -ENOTSUP || err == -EXDEV;
}

/* For steps that must all run, whatever became of the earlier ones. C evaluates arguments in any
 * order, so at most one of them may be a step whose place matters. */
static inline int first_error(int earlier, int later)
{
    return earlier ? earlier : later;
}

#endif
