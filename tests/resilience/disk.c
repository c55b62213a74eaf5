/* Looks at the folder before every call, so it also sees what stdio has written. */
#include "disk.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../support/fault.h"

enum { MAX_FILES = 32, MAX_NAMES = 32, MAX_CHANGES = 64, MAX_SIZE = 1 << 15, SECTOR = 512 };

struct image {
    size_t size;
    unsigned char bytes[MAX_SIZE]; /* zero past the size */
};

struct file {
    ino_t inode;
    int fd; /* outlasts the file's names, and keeps its number from being used again */
    struct image synced;
};

struct listing {
    const struct file *files[MAX_NAMES]; /* by the number of the name */
};

static struct disk {
    struct file files[MAX_FILES];
    char names[MAX_NAMES][NAME_MAX + 1];
    struct listing listings[MAX_CHANGES]; /* the synced one, then one after each change */
    int nfiles, nnames, nchanges, ncuts;
    unsigned seed;
} disk;

struct path folder_after_cut(int cut)
{
    return path_of(".cut-%d", cut);
}

static void take_image(const struct file *file, struct image *image)
{
    *image = (struct image){0};
    ssize_t size = pread(file->fd, image->bytes, MAX_SIZE, 0);
    if (CHECK(size >= 0 && size < MAX_SIZE))
        image->size = (size_t)size;
}

static struct file *file_of(ino_t inode)
{
    for (int i = 0; i < disk.nfiles; i++)
        if (disk.files[i].inode == inode)
            return &disk.files[i];
    return NULL;
}

static const struct file *new_file(const struct dirent *entry)
{
    if (disk.nfiles == MAX_FILES)
        abort();
    struct file *file = &disk.files[disk.nfiles++];
    file->inode = entry->d_ino;
    file->fd = open(entry->d_name, O_RDONLY);
    return file;
}

static int number_of(const char *name)
{
    for (int i = 0; i < disk.nnames; i++)
        if (strcmp(disk.names[i], name) == 0)
            return i;
    if (disk.nnames == MAX_NAMES)
        abort();
    snprintf(disk.names[disk.nnames], sizeof disk.names[0], "%s", name);
    return disk.nnames++;
}

static void notice_changes(void)
{
    struct listing now = {0};
    DIR *folder = opendir(".");
    if (!folder || disk.nchanges + 1 == MAX_CHANGES)
        abort();
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.') {
            const struct file *known = file_of(entry->d_ino);
            now.files[number_of(entry->d_name)] = known ? known : new_file(entry);
        }
    CHECK_EQ(closedir(folder), 0);
    if (memcmp(&now, &disk.listings[disk.nchanges], sizeof now) != 0)
        disk.listings[++disk.nchanges] = now;
}

static void sync_names(void)
{
    disk.listings[0] = disk.listings[disk.nchanges];
    disk.nchanges = 0;
}

/* The odds are in halves: never, now and then, always. */
static bool survives(int odds)
{
    return rand_r(&disk.seed) / 256 % 2 < odds;
}

static void save_remains(const struct file *file, const char *path, int odds)
{
    static struct image remains, now;
    remains = file->synced;
    take_image(file, &now);
    for (size_t at = 0; at < MAX_SIZE; at += SECTOR)
        if (survives(odds))
            memcpy(remains.bytes + at, now.bytes + at, SECTOR);
    save_file(path, remains.bytes, survives(odds) ? now.size : remains.size);
}

static void cut_power(int odds_of_names, int odds_of_bytes)
{
    struct listing left = disk.listings[0];
    for (const struct listing *l = disk.listings; l < disk.listings + disk.nchanges; l++)
        if (survives(odds_of_names))
            for (int name = 0; name < disk.nnames; name++)
                if (l[1].files[name] != l[0].files[name])
                    left.files[name] = l[1].files[name];

    struct path folder = folder_after_cut(disk.ncuts++);
    CHECK_EQ(mkdir(folder.text, 0755), 0);
    for (int name = 0; name < disk.nnames; name++)
        if (left.files[name])
            save_remains(left.files[name], path_of("%s/%s", folder.text, disk.names[name]).text,
                         odds_of_bytes);
}

static void cut_power_in_many_ways(void)
{
    for (int way = 0; way < CUTS_PER_MOMENT; way++)
        cut_power(way < 6 ? way / 3 * 2 : 1, way % 3);
}

static void make_safe(int fd)
{
    struct stat status, here;
    if (fstat(fd, &status) != 0 || stat(".", &here) != 0)
        abort();
    struct file *file = file_of(status.st_ino);
    if (file)
        take_image(file, &file->synced);
    else if (CHECK_EQ(status.st_ino, here.st_ino))
        sync_names();
}

static void before_call(const char *call, int synced)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static _Thread_local bool is_our_own;
    (void)call;
    if (is_our_own)
        return;
    is_our_own = true;
    pthread_mutex_lock(&mutex);
    notice_changes();
    if (synced >= 0) {
        cut_power_in_many_ways();
        make_safe(synced);
    }
    pthread_mutex_unlock(&mutex);
    is_our_own = false;
}

void disk_watch(void)
{
    memset(&disk, 0, sizeof disk);
    static unsigned watches;
    disk.seed = ++watches;
    notice_changes();
    sync_names();
    for (int i = 0; i < disk.nfiles; i++)
        take_image(&disk.files[i], &disk.files[i].synced);
    fault_observe(before_call);
}

int disk_stop(void)
{
    fault_observe(NULL);
    notice_changes();
    cut_power_in_many_ways();
    for (int i = 0; i < disk.nfiles; i++)
        CHECK_EQ(close(disk.files[i].fd), 0);
    return disk.ncuts;
}
