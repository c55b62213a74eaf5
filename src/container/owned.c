/* The list of the files that a member owns. */
#include "container/protocol.h"

#include "container/store.h"
#include "fileset/list.h"
#include "fileset/replace.h"

void owned_free(struct owned_file *file)
{
    unload_closed(&file->part, &file->index);
    location_free(&file->location);
    free(file->claims);
    free(file->roles);
    free(file->progress);
    *file = (struct owned_file){0};
}

int owned_rest(const struct container *container, struct owned_file *file)
{
    return file - container->owned < BUSY_FILES ? 0 : part_close(&file->part);
}

/* Whether the name of a file that this writer has created still means that file. */
static bool is_still_own(const struct container *container, const struct part *part)
{
    struct summary found;
    if (part->is_open && part_is_unlinked(part))
        return false;
    if (summarize(part->path, &found))
        return part->is_open;
    if (found.is_container)
        return found.stamp.identity == container->overview.identity;
    /* Another writer's new file has no header either. */
    return part->is_open || (!part->expects && !check_permit(container->fileset.hints.permit));
}

void owned_remove_created(struct container *container)
{
    struct error cause = error_take();
    for (int i = 0; i < container->nowned; i++) {
        const struct part *part = &container->owned[i].part;
        if (part->created && is_still_own(container, part))
            (void)path_remove(part->path);
    }
    error_restore(&cause);
}

/* A writer that gives no sizes is taken to have much. */
struct striping owned_striping(const struct container *container, const struct owned_file *file)
{
    struct striping striping = container->mode.striping;
    striping.writers = container->kind == SERIAL ? 1 : file->nclaims;
    striping.bytes = container->mode.any_size ? MAX_OFFSET : 0;
    for (int i = 0; i < file->nclaims; i++)
        striping.bytes += min64(file->claims[i].request, MAX_OFFSET - striping.bytes);
    return striping;
}

int container_own(struct container *container, struct file_id id)
{
    /* The list doubles each time that its length reaches a power of two. */
    size_t count = container->nowned, room = count;
    if (!(count & (count - 1)) &&
        grow(&container->owned, &room, count + 1, sizeof *container->owned))
        return -ENOMEM;
    struct owned_file *file = &container->owned[container->nowned++];
    *file = (struct owned_file){.id = id};
    return 0;
}

static int has_number(const void *number, const void *file)
{
    return compare64(*(const int *)number, ((const struct owned_file *)file)->id.number);
}

struct owned_file *container_find_led(const struct container *container, int number)
{
    if (!container->nled)
        return NULL;
    return bsearch(&number, container->owned, container->nled, sizeof *container->owned,
                   has_number);
}

/* An append keeps the checksums there are, even if it adds none. */
bool container_verifies(const struct container *container)
{
    return !container->mode.nochecksum || container->mode.appends;
}
