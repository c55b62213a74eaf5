/* The table from handles to containers, and the lock around all that a process shares.
 * Looking up takes no lock: pages of the table are never moved or freed. */
#ifndef CONTAINER_HANDLES_H
#define CONTAINER_HANDLES_H

#include <stdatomic.h>

#include "base/error.h"
#include "os/fork.h"

enum { HANDLES_PER_PAGE = 1024, HANDLE_PAGES = 4096 };

struct handle {
    struct container *_Atomic container;
    int next_free;
};

extern struct handle *_Atomic handle_pages[HANDLE_PAGES] __attribute__((visibility("hidden")));

/* NULL for a handle that is not open. */
static inline struct container *handle_find(int sid)
{
    unsigned number = sid;
    if (number >= HANDLES_PER_PAGE * HANDLE_PAGES)
        return NULL;
    struct handle *page = handle_pages[number / HANDLES_PER_PAGE];
    return page ? page[number % HANDLES_PER_PAGE].container : NULL;
}

/* Reserving can fail, so it comes before the members agree that an open has succeeded. */
int handle_reserve(int *sid);
void handle_publish(int sid, struct container *container);
void handle_release(int sid);

void process_lock(void);
void process_unlock(void);

/* The program's own lock, to be taken as well. False if there is one already. */
bool process_lock_register(int lock(void *), int unlock(void *), void *data);
bool process_lock_is_registered(void);

#endif
