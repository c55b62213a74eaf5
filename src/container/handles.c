/* Handing out handles, and the process's lock. */
#include "container/handles.h"

#include "base/buffer.h"
#include "container/container.h"
#include "os/fork.h"

struct handle *_Atomic handle_pages[HANDLE_PAGES];
static int handles_made, first_free = -1;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct programs_lock {
    int (*lock)(void *), (*unlock)(void *);
    void *data;
} registered, held;

/* A default mutex that is locked and unlocked in pairs cannot fail. */
static void before_fork(void)
{
    (void)pthread_mutex_lock(&mutex);
}

static void in_parent(void)
{
    (void)pthread_mutex_unlock(&mutex);
}

static void in_child(void)
{
    /* A small write must take the long way now, on which it is refused. */
    for (int sid = 0; sid < handles_made; sid++)
        if (handle_find(sid) && handle_find(sid)->mode.writes)
            channel_drop_window(handle_find(sid)->channel);
    (void)pthread_mutex_unlock(&mutex);
}

AT_FORK(before_fork, in_parent, in_child)

static struct programs_lock programs_lock(void)
{
    (void)pthread_mutex_lock(&mutex);
    struct programs_lock programs = registered;
    (void)pthread_mutex_unlock(&mutex);
    return programs;
}

/* The program's comes first, as one of its threads may hold it around a call. */
void process_lock(void)
{
    struct programs_lock programs = programs_lock();
    if (programs.lock)
        programs.lock(programs.data);
    (void)pthread_mutex_lock(&mutex);
    held = programs;
}

void process_unlock(void)
{
    struct programs_lock programs = held;
    (void)pthread_mutex_unlock(&mutex);
    if (programs.unlock)
        programs.unlock(programs.data);
}

bool process_lock_register(int lock(void *), int unlock(void *), void *data)
{
    (void)pthread_mutex_lock(&mutex);
    bool first = !registered.lock;
    if (first)
        registered = (struct programs_lock){lock, unlock, data};
    (void)pthread_mutex_unlock(&mutex);
    return first;
}

bool process_lock_is_registered(void)
{
    return programs_lock().lock != NULL;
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
