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
enum { CLIENTS = 4 }; /* that glusterfs.sh mounts */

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

void remove_tree(const char *path)
{
    CHECK_EQ(nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS), 0);
}

void enter_new_folder(void)
{
    static int cases;
    struct path folder = path_of("../case-%d", ++cases);
    if ((mkdir(folder.text, 0755) != 0 && errno != EEXIST) || chdir(folder.text) != 0)
        abort();
    world_sum(0);
    if (world.rank == 0 && cases > 1 && !on_glusterfs())
        remove_tree(path_of("../case-%d", cases - 1).text);
}

bool on_glusterfs(void)
{
    return getenv("GLUSTER") != NULL;
}

/* The current folder without its client's mount point. The text lies in `here`. */
static const char *folder_in_volume(struct path *here)
{
    const char *clients = getenv("GLUSTER");
    REQUIRE(clients && getcwd(here->text, sizeof here->text));
    REQUIRE(strncmp(here->text, clients, strlen(clients)) == 0);
    const char *folder = strchr(here->text + strlen(clients) + 1, '/');
    REQUIRE(folder);
    return folder;
}

void use_client(int client)
{
    if (!on_glusterfs())
        return;
    struct path here;
    const char *folder = folder_in_volume(&here);
    /* A thread that stands for a rank needs a working directory of its own. */
    REQUIRE(world.size > 1 || unshare(CLONE_FS) == 0);
    REQUIRE(chdir(path_of("%s/%d%s", getenv("GLUSTER"), client, folder).text) == 0);
}

static glob_t matches(const char *pattern)
{
    glob_t found = {0};
    int result = glob(pattern, 0, NULL, &found);
    CHECK(result == 0 || result == GLOB_NOMATCH);
    return found;
}

void sync_clients(void)
{
    for (int client = CLIENTS - 1; on_glusterfs() && client >= 0; client--) {
        use_client(client);
        glob_t found = matches("*");
        for (size_t i = 0; i < found.gl_pathc; i++) {
            int fd = open(found.gl_pathv[i], O_RDONLY);
            CHECK_EQ(fsync(fd), 0);
            CHECK_EQ(close(fd), 0);
        }
        globfree(&found);
    }
}

int count_files(const char *pattern)
{
    glob_t found = matches(pattern);
    int count = (int)found.gl_pathc;
    globfree(&found);
    return count;
}

#define FNV_START 0xcbf29ce484222325

static uint64_t fnv(uint64_t hash, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)data)[i]) * 0x100000001b3;
    return hash;
}

uint64_t hash_of_bytes(const void *bytes, size_t size)
{
    return fnv(FNV_START, bytes, size);
}

static uint64_t hash_of(const char *pattern, bool contents)
{
    glob_t found = matches(pattern);
    uint64_t hash = FNV_START;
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

uint64_t hash_of_stored_files(void)
{
    if (!on_glusterfs())
        return hash_of_files("*");
    struct path here;
    struct path bricks = path_of("%s/brick?%s/*", getenv("GLUSTER"), folder_in_volume(&here));
    CHECK(count_files(bricks.text) >= count_files("*"));
    return hash_of_files(bricks.text);
}

void save_file(const char *path, const void *bytes, size_t size)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    CHECK_EQ(write(fd, bytes, size), size);
    CHECK_EQ(close(fd), 0);
}

void flip_bit(const char *path, int64_t at)
{
    unsigned char byte = 0;
    int fd = open(path, O_RDWR);
    CHECK_EQ(pread(fd, &byte, 1, at), 1);
    byte ^= 1 << at % 7;
    CHECK_EQ(pwrite(fd, &byte, 1, at), 1);
    CHECK_EQ(close(fd), 0);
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

/* Padding is 0 and has no checksum. In a file without data, this hits the header. */
void damage_data(const char *path)
{
    size_t size;
    unsigned char *bytes = load_file(path, &size);
    int64_t at = landmarks_of(path).table - 1;
    while (!bytes[at])
        at--;
    free(bytes);
    flip_bit(path, at);
}

void damage_table(const char *path)
{
    flip_bit(path, landmarks_of(path).table);
}
