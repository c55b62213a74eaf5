/* Plain output files. They are written in place, as cp does, so that devices, pipes, links and
 * permissions work as users expect. Slices are large, so there is no buffer. */
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "tool.h"

/* The file that is being written, for the signal handler. */
static const char *_Atomic unfinished;

/* Makes only calls that a signal handler may. */
static bool remove_regular(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    /* Emptying comes first, since the file may have other names. */
    int fd = open(path, O_WRONLY | O_TRUNC);
    return fd >= 0 && close(fd) == 0 && lstat(path, &status) == 0 &&
           (!S_ISREG(status.st_mode) || unlink(path) == 0);
}

static void on_interrupt(int number)
{
    const char *path = unfinished;
    if (path)
        remove_regular(path);
    raise(number); /* with its default action, since the handler has been reset */
}

static void watch_interrupts(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM, SIGXCPU};
    static bool watching;
    struct sigaction old, action = {.sa_handler = on_interrupt, .sa_flags = SA_RESETHAND};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; !watching && i < sizeof numbers / sizeof *numbers; i++)
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN) /* as by nohup */
            sigaction(numbers[i], &action, NULL);
    watching = true;
}

static const char *name_of(const struct output *out)
{
    return out->path ? out->path : "standard output";
}

static bool cannot_write(const struct output *out)
{
    return tool_fail("cannot write to %s: %s", name_of(out), strerror(errno));
}

static bool write_all(struct sink *sink, const void *data, size_t size)
{
    const struct output *out = (struct output *)sink;
    for (const char *next = data; size > 0;) {
        ssize_t written = write(out->fd, next, size);
        if (written < 0)
            return cannot_write(out);
        next += written;
        size -= (size_t)written;
    }
    return true;
}

/* Fails if writing to this name would harm the input. */
static bool output_allowed(const char *path, const struct input *in)
{
    /* A name that leads nowhere is no input. If it cannot be created, the open will say why. */
    struct stat status;
    return stat(path, &status) != 0 || input_differs_from(in, path, &status);
}

bool output_replaceable(const char *path, const struct input *in)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return tool_fail("refusing to replace %s: it is not a regular file", path);
    return output_allowed(path, in);
}

static bool open_file(struct output *out, const char *path, int flags)
{
    watch_interrupts();
    unfinished = path;
    *out = (struct output){{write_all}, path, open(path, O_WRONLY | flags, 0666)};
    if (out->fd < 0)
        unfinished = NULL;
    return out->fd >= 0 || cannot_write(out);
}

bool output_open(struct output *out, const char *path, const struct input *in)
{
    if (path)
        return output_allowed(path, in) && open_file(out, path, O_CREAT | O_TRUNC);

    struct stat status;
    *out = (struct output){{write_all}, NULL, STDOUT_FILENO};
    return fstat(out->fd, &status) == 0 ? input_differs_from(in, name_of(out), &status)
                                        : cannot_write(out);
}

bool output_reopen(struct output *out, const char *path)
{
    return open_file(out, path, O_APPEND);
}

bool output_close(struct output *out, bool complete)
{
    if (!out->path)
        return complete; /* tool_finish closes stdout */
    if (close(out->fd) != 0 && complete)
        complete = cannot_write(out);
    if (!complete)
        output_discard(out->path);
    unfinished = NULL;
    return complete;
}

void output_discard(const char *path)
{
    if (!remove_regular(path))
        tool_note("cannot remove the incomplete %s: %s", path, strerror(errno));
}
