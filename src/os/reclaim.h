/* Removing large files without waiting for their room to be freed.
 *
 * On a local file system most of a removal's time goes into freeing the file's pages and blocks.
 * That happens when its last descriptor is closed. So the name goes at once, and a worker closes.
 */
#ifndef OS_RECLAIM_H
#define OS_RECLAIM_H

#include "os/worker.h"

enum { MOST_HELD = 16 }; /* any more files are freed at once */

/* It starts zeroed, and must not move. */
struct reclaim {
    struct worker worker;
    int fds[MOST_HELD];
    int count;
    bool is_started;
};

/* As path_remove. */
int reclaim_remove(struct reclaim *reclaim, const char *path);

/* Begins to free the room of those files. */
void reclaim_start(struct reclaim *reclaim);

/* Waits until it is free. */
void reclaim_wait(struct reclaim *reclaim);

#endif
