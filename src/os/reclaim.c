/* Holding removed files, and closing them in a worker. */
#include "os/reclaim.h"

#include <fcntl.h>
#include <unistd.h>

#include "os/part.h"
#include "os/quirks.h"

#define LEAST_SIZE (4 * MiB) /* below this, a thread costs more than it saves */

/* A network file system frees the room on its servers, and may keep a hidden name for a file that
 * is open. */
static bool is_worth_holding(int fd)
{
    struct stat status;
    return !fstat(fd, &status) && S_ISREG(status.st_mode) && status.st_size >= LEAST_SIZE &&
           !(quirks_of(fd) & (CACHES_NAMES | SPANS_NODES));
}

int reclaim_remove(struct reclaim *reclaim, const char *path)
{
    if (reclaim->is_started)
        reclaim_wait(reclaim);
    int fd = reclaim->count < MOST_HELD
                 ? avoid_standard_descriptors(open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC))
                 : -1;
    if (fd >= 0 && is_worth_holding(fd))
        reclaim->fds[reclaim->count++] = fd;
    else if (fd >= 0)
        (void)close(fd); /* nothing can be written through it */
    return path_remove(path);
}

static int close_all(struct worker *worker)
{
    struct reclaim *reclaim = worker->owner;
    for (int i = 0; i < reclaim->count; i++)
        (void)close(reclaim->fds[i]); /* as above */
    return 0;
}

void reclaim_start(struct reclaim *reclaim)
{
    if (!reclaim->count || reclaim->is_started)
        return;
    struct error own = error_take();
    reclaim->worker = (struct worker){close_all, .owner = reclaim};
    reclaim->is_started = true;
    if (worker_start(&reclaim->worker))
        worker_run_here(&reclaim->worker);
    error_restore(&own);
}

void reclaim_wait(struct reclaim *reclaim)
{
    reclaim_start(reclaim);
    (void)worker_join(&reclaim->worker); /* it cannot fail */
    reclaim->count = 0;
    reclaim->is_started = false;
}
