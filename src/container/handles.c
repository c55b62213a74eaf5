/* Handing out handles, and the process's lock. */
#include "container/handles.h"

#include <pthread.h>

#include "base/buffer.h"

struct handle *_Atomic handle_pages[HANDLE_PAGES];
static int handles_made, first_free = -1;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct {
    int (*lock)(void *), (*unlock)(void *);
    void *data;
} programs;

/* A default mutex that is locked and unlocked in pairs cannot fail. */
void process_lock(void)
{
    (void)pthread_mutex_lock(&mutex);
    if (programs.lock)
        programs.lock(programs.data);
}

void process_unlock(void)
{
    if (programs.unlock)
        programs.unlock(programs.data);
    (void)pthread_mutex_unlock(&mutex);
}

bool process_lock_register(int lock(void *), int unlock(void *), void *data)
{
    (void)pthread_mutex_lock(&mutex);
    bool first = !programs.lock;
    if (first) {
        programs.lock = lock;
        programs.unlock = unlock;
        programs.data = data;
    }
    (void)pthread_mutex_unlock(&mutex);
    return first;
}

bool process_lock_is_registered(void)
{
    (void)pthread_mutex_lock(&mutex);
    bool registered = programs.lock != NULL;
    (void)pthread_mutex_unlock(&mutex);
    return registered;
}

static struct handle *handle_at(int sid)
{
    return &handle_pages[sid / HANDLES_PER_PAGE][sid % HANDLES_PER_PAGE];
}

static int make_handle(void)
{
    static struct handle first_page[HANDLES_PER_PAGE];
    if (handles_made == HANDLES_PER_PAGE * HANDLE_PAGES)
        return fail(EMFILE, "%d handles are open, which is the limit", handles_made);
    if (handles_made % HANDLES_PER_PAGE == 0) {
        struct handle *page = first_page;
        int err = handles_made ? ALLOCATE(page, HANDLES_PER_PAGE) : 0;
        if (err)
            return err;
        handle_pages[handles_made / HANDLES_PER_PAGE] = page;
    }
    first_free = handles_made++;
    handle_at(first_free)->next_free = -1;
    return 0;
}

int handle_reserve(int *sid)
{
    process_lock();
    int err = first_free < 0 ? make_handle() : 0;
    if (!err) {
        *sid = first_free;
        first_free = handle_at(*sid)->next_free;
    }
    process_unlock();
    return err;
}

void handle_publish(int sid, struct container *container)
{
    handle_at(sid)->container = container;
}

void handle_release(int sid)
{
    process_lock();
    handle_at(sid)->container = NULL;
    handle_at(sid)->next_free = first_free;
    first_free = sid;
    process_unlock();
}
