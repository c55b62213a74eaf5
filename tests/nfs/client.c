/* What both caches need: the mutex, and which paths are on the server. */
#include "client.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

void *allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        abort();
    return memory;
}

void lock(void)
{
    pthread_mutex_lock(&mutex);
}

void unlock(void)
{
    int error = errno;
    pthread_mutex_unlock(&mutex);
    errno = error;
}

struct path link_to(int fd)
{
    struct path path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", fd);
    return path;
}

bool is_mounted(const struct path *path)
{
    const char *mount = getenv("NFS_MOUNT");
    size_t length = mount ? strlen(mount) : 0;
    return mount && strncmp(path->text, mount, length) == 0 &&
           (path->text[length] == '/' || path->text[length] == '\0');
}

struct path path_of_descriptor(int fd)
{
    int error = errno;
    struct path path;
    ssize_t length = readlink(link_to(fd).text, path.text, sizeof path.text - 1);
    path.text[length < 0 ? 0 : length] = '\0';
    errno = error;
    return path;
}

bool is_remote(int fd)
{
    struct path path = path_of_descriptor(fd);
    return is_mounted(&path);
}

struct path full_name(int folder, const char *name)
{
    if (!*name)
        return path_of_descriptor(folder);
    int error = errno;
    const char *slash = strrchr(name, '/'), *last = slash ? slash + 1 : name;
    struct path parent, full = {""};
    snprintf(parent.text, sizeof parent.text, "%.*s.", (int)(last - name), name);
    int fd = NEXT_LARGE(openat)(folder, parent.text, O_PATH | O_CLOEXEC);
    if (fd >= 0) {
        full = path_of_descriptor(fd);
        NEXT(close)(fd);
        size_t length = strlen(full.text);
        if (*last && strcmp(last, ".") != 0)
            snprintf(full.text + length, sizeof full.text - length, "/%s", last);
    }
    errno = error;
    return full;
}
