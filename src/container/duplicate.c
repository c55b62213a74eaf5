/* A second reader of an open container, with descriptors and cursors of its own. */
#include "container/container.h"

#include "container/handles.h"

static int copy_file(struct file *copy, const struct file *file, bool busy)
{
    *copy = *file;
    copy->name = NULL;
    copy->target = (struct part){0};
    copy->channel = (struct channel){.big_endian = file->channel.big_endian};
    int err = file->out_of_reach ? 0 : part_open_again(&copy->channel.part, &file->channel.part);
    return err || busy ? err : channel_rest(&copy->channel);
}

static int copy_streams(struct container *copy, const struct container *container,
                        const struct stream *only)
{
    const struct stream *streams = only ? only : container->streams;
    const struct file *files = only ? file_of(only) : container->files;
    int nstreams = only ? 1 : container->nstreams, nfiles = only ? 1 : container->nfiles;
    if (ALLOCATE(copy->files, nfiles) || ALLOCATE(copy->streams, nstreams))
        return -ENOMEM;
    int err = 0;
    for (int i = 0; !err && i < nfiles; i++)
        err = copy_file(&copy->files[copy->nfiles++], &files[i], i < BUSY_FILES);
    for (int i = 0; !err && i < nstreams; i++)
        err = stream_copy(&copy->streams[copy->nstreams++], &streams[i],
                          &copy->files[file_of(&streams[i]) - files].channel);
    if (err || !nstreams)
        return err;
    container_list_streams(copy);
    return container_select(copy, &copy->streams[only ? 0 : container->current - streams]);
}

int container_duplicate(const struct container *container, const struct stream *only,
                        struct container **result)
{
    struct container *copy;
    int err = ALLOCATE(copy, 1);
    if (err)
        return err;
    container_init(copy, container->kind, NULL);
    copy->duplicate = true;
    copy->origin = container->duplicate ? container->origin : container->sid;
    copy->series_fault = container->series_fault;
    copy->mode = container->mode;
    copy->overview = container->overview;
    err = ALLOCATE(copy->team, 1);
    if (!err) {
        *copy->team = *container->team; /* only to number its messages */
        copy->team->ops = solo_team().ops;
        err = fileset_init(&copy->fileset, container->fileset.name, NULL, NULL);
    }
    if (!err)
        err = copy_streams(copy, container, only);
    if (!err)
        err = handle_reserve(&copy->sid);
    if (err)
        container_free(copy);
    else
        *result = copy;
    return err;
}
