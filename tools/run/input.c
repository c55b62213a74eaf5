/* Winding standard input back, or giving it again from memory. */
#include "input.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../common/tool.h"
#include "base/buffer.h"

enum { LOOK_MS = 50 };

static bool is_known;
static off_t start = -1; /* in a file */

static int source = -1; /* the pipe that sionrun was given */
static struct buffer kept;
static int sink = -1; /* the present try's, which the feeder closes */
static pthread_t feeder;
static atomic_bool must_stop;

/* It reads on only once the try has taken all that is kept. */
static void *feed(void *unused)
{
    char bytes[PIPE_BUF];
    ssize_t moved = 1;
    for (size_t given = 0; moved > 0 && !must_stop && !kept.failed;) {
        size_t left = kept.size - given;
        struct pollfd next =
            left ? (struct pollfd){sink, POLLOUT, 0} : (struct pollfd){source, POLLIN, 0};
        if (poll(&next, 1, LOOK_MS) <= 0)
            continue;
        if (left)
            given += moved = write(sink, kept.data + given, min64((int64_t)left, PIPE_BUF));
        else if ((moved = read(source, bytes, sizeof bytes)) > 0)
            put(&kept, bytes, moved);
    }
    if (kept.failed)
        tool_note("warning: there is no memory to keep more of the standard input");
    (void)close(sink); /* a pipe has nothing to report */
    return unused;
}

static bool examine(void)
{
    struct stat status;
    is_known = true;
    if (fstat(STDIN_FILENO, &status))
        return true; /* there is none */
    if (S_ISREG(status.st_mode))
        start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    if (!S_ISFIFO(status.st_mode) && !S_ISSOCK(status.st_mode))
        return true;
    return (source = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) >= 0;
}

static bool start_feeder(void)
{
    int ends[2];
    must_stop = true;
    if (sink >= 0 && (errno = pthread_join(feeder, NULL)))
        return false;
    must_stop = false;
    if (pipe2(ends, O_CLOEXEC) || dup2(ends[0], STDIN_FILENO) < 0 || close(ends[0]))
        return false;
    sink = ends[1];
    return !(errno = kept.failed ? ENOMEM : pthread_create(&feeder, NULL, feed, NULL));
}

bool input_renew(void)
{
    return ((is_known || examine()) && (start < 0 || lseek(STDIN_FILENO, start, SEEK_SET) >= 0) &&
            (source < 0 || start_feeder())) ||
           tool_fail("cannot give the standard input to a try: %s", strerror(errno));
}
