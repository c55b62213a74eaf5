/* Lustre's interface for a plain layout, as its lustre_user.h documents it. */
#include "os/striping.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "os/path.h"
#include "os/quirks.h"

#define SET_STRIPING _IOW('f', 154, long)
#define PLAIN_LAYOUT 0x0BD10BD0

/* A file gets a stripe for each writer that has this much for it. More than a few dozen would only
 * make every open ask more servers. The size is the block that Lustre reports, on which chunks
 * start. */
#define BYTES_PER_STRIPE (32 * MiB)
#define USUAL_SIZE (4 * MiB)
enum { USUAL_MOST = 32 };

struct __attribute__((packed)) layout {
    uint32_t magic, pattern;
    uint64_t object[2];
    uint32_t stripe_size;
    uint16_t stripe_count;
    int16_t first_server;
};

static int usual_count(const struct striping *striping)
{
    return (int)max64(
        1, min64(USUAL_MOST, min64(striping->writers, striping->bytes / BYTES_PER_STRIPE)));
}

bool striping_applies(const struct striping *striping, const char *path)
{
    char name[PATH_MAX + 1];
    bool wished = striping_is_wished(striping);
    int folder = wished || (striping && usual_count(striping) > 1) ? open_folder_of(path) : -1;
    if (folder < 0)
        return false;
    bool has_stripes = quirks_of(folder) & HAS_STRIPES;
    (void)close(folder); /* it was not used */
    return has_stripes && (wished || getxattr(folder_of(path, name), LUSTRE_LAYOUT, NULL, 0) <= 0);
}

bool striping_set(const struct striping *striping, int fd)
{
    struct layout layout = {.magic = PLAIN_LAYOUT,
                            .stripe_size = striping->size ? striping->size : USUAL_SIZE,
                            .stripe_count =
                                striping->count ? striping->count : usual_count(striping),
                            .first_server = -1};
    return !ioctl(fd, SET_STRIPING, &layout);
}
