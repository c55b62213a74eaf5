/* Files are sorted by node and dealt to the groups in turn, which keeps those of a node apart. */
#include "redundancy/groups.h"

enum { GROUP_VERSION = 1 };

struct placed {
    int64_t place;
    int32_t file, first; /* the lowest file in that place */
};

static int by_place(const void *left, const void *right)
{
    const struct placed *a = left, *b = right;
    return a->first != b->first   ? a->first - b->first
           : a->place != b->place ? compare64(a->place, b->place)
                                  : a->file - b->file;
}

int groups_form(const int64_t *places, int files, int wished_size, int layers, struct buffer *list)
{
    struct placed *all;
    if (ALLOCATE(all, files))
        return -ENOMEM;
    for (int file = 0; file < files; file++)
        all[file] = (struct placed){places[file], file, 0};
    sort(all, files, sizeof *all, by_place);
    int nodes = 0, count = (int)divide_up(files, wished_size);
    for (int first = 0, next; first < files; first = next, nodes++) {
        for (next = first; next < files && all[next].place == all[first].place; next++)
            all[next].first = all[first].file;
        count = (int)max64(count, next - first);
    }
    sort(all, files, sizeof *all, by_place);

    int err = 0;
    if (files / count <= layers)
        err = refuse("parity=%d needs groups of %d to %d files on different nodes, which %d "
                     "file(s) on %d node(s) do not make",
                     layers, layers + 1, wished_size, files, nodes);
    for (int nth = 0; !err && nth < count; nth++) {
        struct parity_group group = {.wished_size = wished_size};
        for (int i = nth; i < files; i += count)
            group.files[group.size++] = all[i].file;
        put(list, &group, sizeof group);
    }
    free(all);
    return first_error(err, buffer_status(list));
}

void group_put(struct buffer *buffer, const struct parity_group *group)
{
    put32(buffer, GROUP_VERSION);
    put32(buffer, group->wished_size);
    put32(buffer, group->size);
    for (int position = 0; position < group->size; position++) {
        put32(buffer, group->files[position]);
        put64(buffer, group->bytes[position]);
    }
}

bool group_take(struct reader reader, int files, int layers, struct parity_group *group)
{
    int version = take32(&reader);
    *group = (struct parity_group){.wished_size = take32(&reader)};
    int size = take32(&reader);
    if (version != GROUP_VERSION || size <= layers || size > group->wished_size ||
        group->wished_size > MAX_GROUP)
        return false;
    for (; group->size < size; group->size++) {
        int file = take32(&reader);
        int64_t bytes = take64(&reader);
        if (file < 0 || file >= files || position_in(group, file) >= 0 || bytes < 0 ||
            bytes > MAX_OFFSET)
            return false;
        group->files[group->size] = file;
        group->bytes[group->size] = bytes;
    }
    return !reader.failed && !reader.left;
}

int position_in(const struct parity_group *group, int file)
{
    int position = group->size - 1;
    while (position >= 0 && group->files[position] != file)
        position--;
    return position;
}
