/* Plain file handling. The files are the tests' own, so a failure to reach one is a failed check.
 */
#include "folder.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <sched.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SLOTS_AT = 24 };

struct path path_of(const char *format, ...)
{
    struct path path;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path.text, sizeof path.text, format, arguments);
    va_end(arguments);
    return path;
}

struct path physical_file(const char *name, int number)
{
    return number ? path_of("%s.%06d", name, number) : path_of("%s", name);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

void enter_new_folder(void)
{
    static int cases;
    struct path folder = path_of("../case-%d", ++cases);
    if ((mkdir(folder.text, 0755) != 0 && errno != EEXIST) || chdir(folder.text) != 0)
        abort();
    world_sum(0);
    if (world.rank == 0 && cases > 1 && !on_glusterfs())
        EXPECT_EQ(
            nftw(path_of("../case-%d", cases - 1).text, remove_entry, 4, FTW_DEPTH | FTW_PHYS), 0);
}

bool on_glusterfs(void)
{
    return getenv("GLUSTER") != NULL;
}

void use_client(int client)
{
    const char *clients = getenv("GLUSTER");
    if (!clients)
        return;
    struct path here;
    size_t length = strlen(clients);
    if (!getcwd(here.text, sizeof here.text) || strncmp(here.text, clients, length) != 0)
        abort();
    const char *folder = strchr(here.text + length + 1, '/');
    /* A thread that stands for a rank needs a working directory of its own. */
    if (!folder || (world.size == 1 && unshare(CLONE_FS) != 0) ||
        chdir(path_of("%s/%d%s", clients, client, folder).text) != 0)
        abort();
}

static glob_t matches(const char *pattern)
{
    glob_t found = {0};
    int result = glob(pattern, 0, NULL, &found);
    EXPECT(result == 0 || result == GLOB_NOMATCH);
    return found;
}

int count_files(const char *pattern)
{
    glob_t found = matches(pattern);
    int count = (int)found.gl_pathc;
    globfree(&found);
    return count;
}

static uint64_t fnv(uint64_t hash, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)data)[i]) * 0x100000001b3;
    return hash;
}

static uint64_t hash_of(const char *pattern, bool contents)
{
    glob_t found = matches(pattern);
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *name = basename(found.gl_pathv[i]);
        size_t size = 0;
        unsigned char *bytes = contents ? load_file(found.gl_pathv[i], &size) : NULL;
        hash = fnv(fnv(hash, name, strlen(name) + 1), bytes, size);
        free(bytes);
    }
    globfree(&found);
    return hash;
}

uint64_t hash_of_names(const char *pattern)
{
    return hash_of(pattern, false);
}

uint64_t hash_of_files(const char *pattern)
{
    return hash_of(pattern, true);
}

void save_file(const char *path, const void *bytes, size_t size)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    EXPECT_EQ(write(fd, bytes, size), size);
    EXPECT_EQ(close(fd), 0);
}

void flip_bit(const char *path, int64_t at)
{
    unsigned char byte = 0;
    int fd = open(path, O_RDWR);
    EXPECT_EQ(pread(fd, &byte, 1, at), 1);
    byte ^= 1 << at % 7;
    EXPECT_EQ(pwrite(fd, &byte, 1, at), 1);
    EXPECT_EQ(close(fd), 0);
}

struct landmarks landmarks_of(const char *path)
{
    size_t size;
    int32_t slots;
    unsigned char *bytes = load_file(path, &size);
    memcpy(&slots, bytes + SLOTS_AT, sizeof slots);
    struct landmarks marks = {.closing = RANKS_AT + SLOT_SIZE * slots, .end = (int64_t)size};
    memcpy(&marks.table, bytes + marks.closing + sizeof(int32_t), sizeof marks.table);
    memcpy(&marks.trailer, bytes + FLAG2_AT, sizeof marks.trailer);
    free(bytes);
    return marks;
}
