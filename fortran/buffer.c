/* Checks buffers, and packs those that need it. */
#include "buffer.h"

#include "array/description.h"
#include "base/buffer.h"
#include "boxes.h"

int64_t bytes_of(int type, int ndims, const sion_int64 *shape)
{
    int64_t bytes = ndims < 1 || ndims > SION_MAX_DIMS ? 0 : element_size(type);
    for (int d = 0; bytes && d < ndims; d++)
        bytes = product(bytes, shape[d]);
    return bytes;
}

char *allocate_copy(int64_t bytes)
{
    char *copy;
    /* In a large copy, the faults of small pages cost more than the copying. */
    if (bytes >= HUGE_PAGE)
        (void)allocate_pages(&copy, bytes); /* it gives NULL */
    else if (!(copy = malloc(max64(bytes, 1))))
        (void)out_of_memory();
    return copy;
}

struct kind {
    enum family family;
    int64_t size; /* for a complex number, of each part */
};

static struct kind kind_of(enum family family, int64_t size)
{
    return (struct kind){family, family == COMPLEX ? size / 2 : size};
}

static struct kind kind_of_type(int type)
{
    return kind_of(is_integer_type(type)                                         ? INTEGER
                   : type == SION_TYPE_FLOAT32 || type == SION_TYPE_FLOAT64      ? REAL
                   : type == SION_TYPE_COMPLEX64 || type == SION_TYPE_COMPLEX128 ? COMPLEX
                   : type == SION_TYPE_BOOL                                      ? LOGICAL
                   : type == SION_TYPE_TEXT                                      ? CHARACTER
                                                                                 : UNKNOWN,
                   element_size(type));
}

static int refuse_kind(const char *name, struct kind given, struct kind wanted)
{
    static const char *const words[] = {[INTEGER] = "integer",
                                        [LOGICAL] = "logical",
                                        [REAL] = "real",
                                        [COMPLEX] = "complex",
                                        [CHARACTER] = "character"};
    return refuse("%.200s: the buffer is %s(%" PRId64 "), not %s(%" PRId64 ")", name,
                  words[given.family], given.size, words[wanted.family], wanted.size);
}

static bool is_floating(enum family family)
{
    return family == REAL || family == COMPLEX;
}

/* Bytes, strings and derived types may hold anything, and anything may be taken as bytes or
 * records. A complex number is two real ones, and a logical is an integer. */
static int check_kind(const char *name, const struct argument *buffer, int type)
{
    if (type == ANY_TYPE || buffer->size == 1 || buffer->family == UNKNOWN ||
        buffer->family == CHARACTER || buffer->family == DERIVED)
        return 0;
    struct kind given = kind_of(buffer->family, buffer->size), wanted = kind_of_type(type);
    return wanted.family == UNKNOWN || (given.size == wanted.size &&
                                        is_floating(given.family) == is_floating(wanted.family))
               ? 0
               : refuse_kind(name, given, wanted);
}

struct stand_in stand_in_check(const char *name, const struct argument *buffer, int type,
                               int64_t bytes)
{
    struct stand_in it = {buffer->base, 0, storage_of(buffer)};
    if (bytes && (check_kind(name, buffer, type) ||
                  (bytes > it.section.bytes &&
                   refuse("%.200s: the call needs %" PRId64 " bytes, and the buffer has %" PRId64,
                          name, bytes, it.section.bytes))))
        it.data = NULL;
    return it;
}

void stand_in_make_room(struct stand_in *it, int64_t bytes, int64_t most)
{
    if (it->data && bytes > it->section.run && (it->data = allocate_copy(min64(bytes, most))))
        it->room = min64(bytes, most);
}

struct stand_in stand_in_for(const char *name, const struct argument *buffer, int type,
                             int64_t bytes, bool is_packed)
{
    struct stand_in it = stand_in_check(name, buffer, type, bytes);
    stand_in_make_room(&it, bytes, bytes);
    if (is_packed)
        section_copy(&it.section, PACK, 0, it.room, it.data);
    return it;
}

struct stand_in stand_in_for_box(const char *name, const struct argument *buffer, int type,
                                 sion_box *box, enum direction direction)
{
    int64_t wanted = bytes_of(type, box->ndims, box->count);
    int64_t bytes = wanted ? bytes_of(type, box->ndims, buffer_shape(box)) : 0;
    struct stand_in it = stand_in_check(name, buffer, type, bytes);
    if (!it.data || bytes <= it.section.run || section_widen(&it.section, element_size(type), box))
        return it;
    stand_in_make_room(&it, bytes, bytes);
    /* A read leaves alone the halos, and the members of a record that it does not name. */
    if (direction == PACK || wanted < bytes || type < 0)
        section_copy(&it.section, PACK, 0, it.room, it.data);
    return it;
}

void stand_in_release(const struct stand_in *it, bool was_filled)
{
    if (!it->room)
        return;
    if (was_filled)
        section_copy(&it->section, UNPACK, 0, it->room, it->data);
    free(it->data);
}

int report_refusal(int sid)
{
    /* A read that is sure to be refused. C then reports the pending error, which came first. Being
     * a transfer, it also fails the checkpoint or the restart. */
    return sion_box_read(sid, NULL, 0, NULL, NULL);
}
