/* Errors are values: 0, a negative errno, or the negative of one of our own codes. The message that
 * goes with a value waits in the thread until the public call reports it. The first error wins. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/base.h"
#include "sion_const.h"

/* What the library finds out by itself. No system call gives these, so a failure of the system is
 * never taken for a verdict on a file. */
enum finding {
    E_REFUSED = 1 << 16, /* the caller's mistake, which has changed nothing */
    E_DAMAGED,
    E_NO_TRAILER, /* where the header says that there is one */
    E_NO_RECORD,  /* of a stream's progress, at the place that was tried */
    E_FOREIGN,    /* the file is another container's */
    E_UNCLOSED,
    E_UNCOVERED, /* data without the checksums that the mode demands */
    E_TOO_NEW,
    E_REJECTED,     /* by the program, or by the word `complete` */
    E_MISMATCH,     /* a restart has asked for what the checkpoint does not hold */
    E_OUT_OF_REACH, /* a stream lies on another node, and has not been fetched */
    E_ELSEWHERE,    /* another task has failed, and has the cause */
    E_FOLLOWS,      /* it only follows from an earlier failure, and is not printed */
};

struct error {
    int32_t code;       /* 0: none */
    int32_t cause;      /* a SION_CAUSE_ constant */
    int32_t origin;     /* the task that met it, once it has travelled; else -1 */
    int32_t names_file; /* whether the text starts with a path */
    char text[PATH_MAX + 500];
};

/* The error that awaits its report. */
struct error *error_pending(void) SHARED(error_pending);

/* Makes an error pending, unless one is. `path` may be NULL. */
void error_note(int code, const char *path, const char *format, ...) SHARED(error_note)
    __attribute__((format(printf, 3, 4)));

/* The text for a code that has come without a message. */
const char *error_name(int code);

/* Adds to the words of the pending error. */
void error_append(const char *format, ...) SHARED(error_append)
    __attribute__((format(printf, 1, 2)));

/* Puts a file's name before the words of the pending error, unless they start with one. */
void error_name_file(const char *name);

/* Makes an error pending that was kept, or that came from another task. Returns its code. */
int error_adopt(const struct error *error) SHARED(error_adopt);

/* Drops the pending error, for a caller that has an alternative. */
void error_forget(void) SHARED(error_forget);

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

/* The last message before it was escaped, for a tool that escapes the line that it puts it in. */
const char *error_last_raw(void);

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
#define damaged(path, ...) fail_in(path, E_DAMAGED, __VA_ARGS__)

/* A refusal is the caller's mistake and has changed nothing, so the handle stays sound. */
#define REFUSED (-E_REFUSED)
#define refuse(...) fail(E_REFUSED, __VA_ARGS__)

/* For an error that has just been made, and whose code does not tell its cause. */
static inline int with_cause(int cause, int err)
{
    error_pending()->cause = cause;
    return err;
}

/* Once a part of a write is stored, a refusal of the rest means that bytes are lost. */
static inline int as_loss(int err)
{
    return err == -E_REFUSED ? -EFBIG : err;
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

/* Tolerates one error: if `err` is -code, it drops the pending message and gives 0. Else it gives
 * `err`. */
static inline int unless(int code, int err)
{
    if (err != -code)
        return err;
    error_forget();
    return 0;
}

/* The errors that say something about a file, and not about the attempt to read it. */
static inline bool is_absent_or_unsound(int err)
{
    return err == -ENOENT || err == -E_DAMAGED || err == -E_NO_TRAILER || err == -E_UNCLOSED ||
           err == -E_TOO_NEW || err == -E_FOREIGN;
}

/* For steps that must all run, whatever became of the earlier ones. C evaluates arguments in any
 * order, so at most one of them may be a step whose place matters. */
static inline int first_error(int earlier, int later)
{
    return earlier ? earlier : later;
}

#endif
