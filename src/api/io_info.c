/* The files that a task of a buddy checkpoint has a part in. */
#include "api/io_info.h"

#include "api/call.h"

/* For each layer: the copy of the task's file, and the copy that the tasks of that file keep. */
int name_buddy_files(struct container *container)
{
    struct buffer *names = &container->answers.buddy_names;
    int own = container->files->number, err = 0;
    for (int i = 0; !err && i < 2 * container->mode.buddy; i++) {
        char *name;
        int layer = i / 2, number = i % 2 ? (own + layer + 1) % container->overview.files : own;
        err = fileset_name(&container->fileset, (struct file_id){BUDDY, layer, number}, &name);
        if (!err)
            put_text(names, name);
        free(name);
    }
    return first_error(err, buffer_status(names));
}

static int add_entry(sion_io_stat_t *info, int wanted, int role, const char *name, int64_t size)
{
    char *copy;
    if (!(wanted & role))
        return 0;
    int err = print_new(&copy, "%s", name);
    info->names[info->nfiles] = copy;
    info->sizes[info->nfiles] = size;
    info->roles[info->nfiles++] = role;
    return err;
}

static int list_files(const struct container *container, int wanted, sion_io_stat_t *info)
{
    int most = container->mode.reads ? 1 : 1 + 2 * container->mode.buddy;
    if (ALLOCATE(info->names, most) || ALLOCATE(info->sizes, most) || ALLOCATE(info->roles, most))
        return -ENOMEM;
    if (container->mode.reads)
        return 0;

    const struct stream *stream = container->current;
    int64_t size = stream_end(stream);
    int hosting = stream->slot ? SION_ROLE_NOWRITER : SION_ROLE_COLLECTOR;
    struct reader names = reader_of(&container->answers.buddy_names);
    int err = add_entry(info, wanted, SION_ROLE_WRITER, container->files->name, size);
    while (!err && names.left) {
        err = add_entry(info, wanted, SION_ROLE_SENDER, take_text(&names), size);
        if (!err)
            err = add_entry(info, wanted, hosting, take_text(&names), 0);
    }
    return err;
}

sion_io_stat_t *sion_get_io_info_by_spec(int sid, int roles, int flag)
{
    (void)flag;
    struct container *container;
    sion_io_stat_t *info = NULL;
    int err = call_begin(sid, ANY_HANDLE, &container);
    /* A list that cannot be made has cost no data. */
    if (!err && container->mode.buddy && (ALLOCATE(info, 1) || list_files(container, roles, info)))
        err = REFUSED;
    if (call_status(container, err))
        return info;
    sion_free_io_info(info);
    return NULL;
}

sion_io_stat_t *sion_get_io_info(int sid)
{
    return sion_get_io_info_by_spec(sid,
                                    SION_ROLE_WRITER | SION_ROLE_COLLECTOR | SION_ROLE_NOWRITER,
                                    SION_GET_IO_INFO_FLAG_NONE);
}

int sion_free_io_info(sion_io_stat_t *info)
{
    if (!info)
        return SION_SUCCESS;
    for (int i = 0; i < info->nfiles; i++)
        free((char *)info->names[i]);
    free((void *)info->names);
    free(info->sizes);
    free(info->roles);
    free(info);
    return SION_SUCCESS;
}

/* No header declares it: programs do that themselves. */
char *_sion_buddy_role_to_str(unsigned int role);

char *_sion_buddy_role_to_str(unsigned int role)
{
    static char *const names[] = {"SION_ROLE_COLLECTOR",       "SION_ROLE_SENDER",
                                  "SION_ROLE_WRITER",          "SION_ROLE_NOWRITER",
                                  "SION_ROLE_READER",          "SION_ROLE_NOREADER",
                                  "SION_ROLE_COLLECTOR_READER"};
    for (unsigned bit = 0; bit < sizeof names / sizeof *names; bit++)
        if (role == 1U << bit)
            return names[bit];
    return role == SION_ROLE_NONE ? "SION_ROLE_NONE" : "undef";
}
