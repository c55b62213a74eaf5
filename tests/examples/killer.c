/* Linked into the examples, this sends one rank SIGKILL at a chosen moment:
 *
 *     KILL_RANK=2 KILL_STEP=20 KILL_AT='write *.sion-new'
 *
 * From that step on, the rank's calls are matched against the pattern, as "step ", "write PATH" or
 * "rename PATH". It dies at the first match after KILL_SKIP of them; in a write, halfway.
 * The pattern "warning " sends SIGUSR1 instead, as a batch system does before the time limit.
 *
 * While the file that BRAKE names exists, each step takes 0.2 s, and rank 0 adds a byte to it.
 * What the program prints then shows at once. */
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "format/index.h"
#include "os/part.h"
#include "sion_series.h"

static long steps, matches;

static long setting(const char *name)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

static bool is_fatal(const char *verb, const char *path)
{
    char call[PATH_MAX];
    snprintf(call, sizeof call, "%s %s", verb, path);
    const char *pattern = getenv("KILL_AT");
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return pattern && rank == setting("KILL_RANK") && steps >= setting("KILL_STEP") &&
           fnmatch(pattern, call, 0) == 0 && matches++ == setting("KILL_SKIP");
}

static void die(void)
{
    fputs("killed as planned\n", stderr);
    raise(SIGKILL);
}

static void brake(void)
{
    const char *path = getenv("BRAKE");
    int rank, fd = path ? open(path, O_WRONLY | O_APPEND) : -1;
    if (fd < 0)
        return;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if ((rank == 0 && write(fd, ".", 1) != 1) || close(fd) || fflush(stdout))
        abort();
    usleep(200000);
}

/* sion_series_step asks once in a step. */
__typeof__(sion_series_due) __real_sion_series_due, __wrap_sion_series_due;
int __wrap_sion_series_due(int series)
{
    steps++;
    brake();
    if (is_fatal("step", ""))
        die();
    if (is_fatal("warning", ""))
        raise(SIGUSR1);
    return __real_sion_series_due(series);
}

__typeof__(part_write) __real_part_write, __wrap_part_write;
int __wrap_part_write(const struct part *part, const void *data, size_t size, int64_t at)
{
    /* A signal cuts a write only between pages, and no field of a header lies across two. */
    size_t done = size > CLOSING_SIZE ? size / 2 : 0;
    if (is_fatal("write", part->path) && !__real_part_write(part, data, done, at))
        die();
    return __real_part_write(part, data, size, at);
}

__typeof__(rename) __real_rename, __wrap_rename;
int __wrap_rename(const char *from, const char *to)
{
    if (is_fatal("rename", from))
        die();
    return __real_rename(from, to);
}
