/* The procedures of the module sion's type(sion_state), other than those for sets of rows. */
#include "boxes.h"
#include "buffer.h"
#include "elements.h"
#include "indices.h"
#include "integers.h"
#include "text.h"

static int take_axes(const char *field, const char *name, const struct descriptor *from, int rank,
                     sion_int64 *to)
{
    struct argument it = argument_of(from);
    int64_t count = count_of(&it, it.rank);
    if (!from)
        return 0;
    return count == rank ? take_integers(name, &it, rank, to)
                         : refuse("field %.200s has %d dimensions, but its %s has %" PRId64, field,
                                  rank, name, count);
}

/* Narrows the argument to what lies within its halo. */
static int leave_out_halo(const char *name, const struct descriptor *halo, struct argument *it)
{
    sion_int64 widths[SION_MAX_DIMS] = {0};
    bool is_one_width = halo && !argument_of(halo).rank;
    int err = take_axes(name, "halo", halo, is_one_width ? 1 : it->rank, widths);
    bool has_elements = it->base && count_of(it, it->rank);
    for (int d = 0; !err && has_elements && d < it->rank; d++) {
        sion_int64 width = widths[is_one_width ? 0 : d];
        if (width < 0 || width > it->extent[d] / 2)
            return refuse("field %.200s has %" PRId64
                          " elements in dimension %d, so it cannot have "
                          "a halo of %lld",
                          name, it->extent[d], d + FIRST_INDEX, width);
        it->base += width * it->stride[d];
        it->extent[d] -= 2 * width;
    }
    return err;
}

/* Gives the box in C's terms. */
static int place_field(const char *name, const struct argument *it, const struct descriptor *shape,
                       const struct descriptor *start, sion_box *in_c)
{
    sion_box box = packed_box(it->rank);
    for (int d = 0; d < it->rank; d++)
        box.shape[d] = box.count[d] = max64(it->extent[d], 0);
    if (start && !shape)
        return refuse("field %.200s has a start, but no shape", name);
    int err = take_axes(name, "shape", shape, it->rank, box.shape);
    if (err || (err = take_axes(name, "start", start, it->rank, box.start)))
        return err;
    /* A rank that has no elements may have any bounds. */
    for (int d = 0; !count_of(it, it->rank) && d < it->rank; d++) {
        box.start[d] = FIRST_INDEX;
        box.count[d] = 0;
    }
    *in_c = box_in_c(name, &box);
    return in_c->ndims ? 0 : REFUSED;
}

static int save_field(int sid, const char *name, const struct elements *it, sion_box *box)
{
    char *data = it->section.base, *copy = NULL;
    bool is_in_place = it->count && it->size == element_size(it->type) &&
                       section_widen(&it->section, it->size, box);
    int err = is_in_place ? 0 : elements_pack(it, &data, &copy);
    if (!err)
        (void)sion_field(sid, name, it->type, box, data);
    free(copy);
    return err;
}

static int describe_field(const struct io *io, const char *name, struct argument *argument,
                          const struct descriptor *shape, const struct descriptor *start,
                          const struct descriptor *halo)
{
    struct elements it;
    struct entry *entry;
    sion_box box;
    if (argument->rank < 1 || argument->rank > SION_MAX_DIMS)
        return refuse("field %.200s must be an array of 1 to %d dimensions", name, SION_MAX_DIMS);
    int err = leave_out_halo(name, halo, argument);
    if (err || (err = elements_of(name, argument, &it)) ||
        (err = place_field(name, argument, shape, start, &box)))
        return err;
    if (!io->passes->restores)
        return save_field(io->sid, name, &it, &box);
    if (!(err = elements_deliver(io, NULL, name, &it, false, &entry)) && entry)
        (void)sion_field(io->sid, name, it.type, &box, entry->data);
    return err;
}

void fsion_state_field_(object io, char *name, const struct descriptor *data,
                        const struct descriptor *shape, const struct descriptor *start,
                        const struct descriptor *halo, size_t name_length)
{
    struct argument argument = argument_of(data);
    if (describe_field(*io, name_of(name, name_length).text, &argument, shape, start, halo))
        give_up(*io);
}

/* The constants as_value, as_expected and as_per_rank of sion_run.f90. */
enum role { VALUE, EXPECTED, PER_RANK };

static int describe(int sid, enum role role, const char *name, int type, int64_t count, void *data)
{
    if (role == EXPECTED)
        return sion_expect(sid, name, type, count, data);
    return (role == VALUE ? sion_value : sion_per_rank)(sid, name, type, count, data);
}

static void describe_elements(const struct io *io, enum role role, const char *name,
                              const struct argument *argument)
{
    struct elements it;
    char *data, *copy = NULL;
    if (elements_of(name, argument, &it) || elements_pack(&it, &data, &copy))
        give_up(io);
    else if (describe(io->sid, role, name, it.type, it.count, data) && copy && role != EXPECTED &&
             io->passes->restores)
        elements_copy(&it, UNPACK, copy);
    free(copy);
}

void fsion_state_array_(object io, const int *role, char *name, const struct descriptor *data,
                        size_t name_length)
{
    struct argument argument = argument_of(data);
    describe_elements(*io, *role, name_of(name, name_length).text, &argument);
}

void fsion_state_scalar_(object io, const int *role, char *name, const int *family, const int *size,
                         char *data, size_t name_length)
{
    describe_elements(*io, *role, name_of(name, name_length).text,
                      &(struct argument){.base = data, .size = *size, .family = *family});
}

/* -1 if no such text is stored. Asking for it by name would print an error then. */
static int64_t stored_length(int sid, const char *name)
{
    for (int i = sion_attr_count(sid, NULL), type; i-- > 0;) {
        const char *other = sion_attr_name(sid, NULL, i, &type);
        if (other && type == SION_TYPE_TEXT && !strcmp(other, name))
            return sion_attr_read(sid, NULL, name, type, 0, NULL);
    }
    return -1;
}

/* A value is stored without its trailing blanks, so that it fits a variable of another length. */
void fsion_state_text_(object io, const int *role, char *name, char *text, size_t name_length,
                       size_t text_length)
{
    struct name entry = name_of(name, name_length);
    int64_t room = (int64_t)text_length, length = room;
    bool is_filled = *role == VALUE && (*io)->passes->restores;
    int64_t stored = is_filled ? stored_length((*io)->sid, entry.text) : -1;
    if (stored >= 0)
        length = min64(stored, room);
    while (!is_filled && *role != PER_RANK && length && text[length - 1] == ' ')
        length--;
    if (describe((*io)->sid, *role, entry.text, SION_TYPE_TEXT, length, text) && is_filled)
        memset(text + length, ' ', room - length);
}

/* The results of the functions are default logicals. */

int fsion_state_restoring_(object io)
{
    return (*io)->passes->restores;
}

int fsion_state_has_(object io, char *name, size_t name_length)
{
    return sion_has((*io)->sid, name_of(name, name_length).text);
}

int fsion_state_wait_(object io)
{
    struct passes *passes = (*io)->passes;
    bool has_data = !passes->restores || passes->waits++ < passes->earlier_waits;
    return sion_wait((*io)->sid) && has_data;
}

/* It must not depend on memory, so a long reason is cut like a name. */
void fsion_state_abandon_(object io, char *reason, size_t reason_length)
{
    (void)sion_abandon((*io)->sid, name_of(reason, reason_length).text);
}
