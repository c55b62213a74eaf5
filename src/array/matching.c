/* Comparing types, shapes and members. */
#include "array/matching.h"

#include <stdio.h>

static size_t members_of(struct catalog *catalog, const char *name, struct listed_attribute **first)
{
    return attributes_of(catalog, name, true, (const struct listed_attribute **)first);
}

static int refuse_type(const char *noun, const char *name, int stored, int wanted)
{
    return refuse("%s %.200s has the type %s, not %s", noun, name, type_name(stored).text,
                  type_name(wanted).text);
}

int match_member(struct catalog *catalog, const struct attribute *member)
{
    struct listed_attribute *stored;
    /* If the writer has named none, only the size of the records can be compared. */
    if (!members_of(catalog, member->array, &stored))
        return 0;
    if (!(stored = attribute_find(catalog, member)))
        return refuse_absent("the records of %.200s have no member %.200s", member->array,
                             member->name);
    if (stored->it.count != member->count || !is_widening(stored->it.type, member->type))
        return refuse("member %.200s of %.200s has %" PRId64 " of %s, not %" PRId64 " of %s",
                      member->name, member->array, stored->it.count,
                      type_name(stored->it.type).text, member->count, type_name(member->type).text);
    struct wanted_member *wanted = &stored->wanted;
    if (wanted->was_read && (wanted->type != member->type || wanted->offset != member->offset))
        return refuse("%.200s has been read without its member %.200s in that place; name the "
                      "members first",
                      member->array, member->name);
    *wanted = (struct wanted_member){member->type, member->offset, true, wanted->was_read};
    return 0;
}

int match_type(const char *noun, const char *name, int stored, int wanted)
{
    return (stored < 0 && wanted < 0) || is_widening(stored, wanted)
               ? 0
               : refuse_type(noun, name, stored, wanted);
}

struct shape_name {
    char text[SION_MAX_DIMS * 22 + 1];
};

static struct shape_name shape_name(const struct description *it)
{
    struct shape_name name = {""};
    for (int d = 0, used = 0; d < it->ndims; d++)
        used += snprintf(name.text + used, sizeof name.text - used, "[%" PRId64 "]", it->shape[d]);
    return name;
}

int match_array(const struct catalog *catalog, const char *noun, const struct array *array,
                const struct description *wanted)
{
    const struct description *stored = &array->description;
    int err = array_has_type(catalog, array)
                  ? match_type(noun, array->name, stored->type, wanted->type)
                  : 0;
    if (stored->ndims == wanted->ndims &&
        !memcmp(stored->shape, wanted->shape, sizeof stored->shape))
        return err;
    if (!err)
        return refuse("%s %.200s has the shape %s, not %s", noun, array->name,
                      shape_name(stored).text, shape_name(wanted).text);
    error_append(", and the shape %s, not %s", shape_name(stored).text, shape_name(wanted).text);
    return err;
}

static bool is_in_place(const struct listed_attribute *member)
{
    const struct wanted_member *wanted = &member->wanted;
    return wanted->is_named && wanted->type == member->it.type &&
           wanted->offset == member->it.offset;
}

static int add_member(const struct listed_attribute *member, int stored, int wanted,
                      struct conversion *conversion)
{
    const struct attribute *it = &member->it;
    struct conversion_part part = {it->type, member->wanted.type, it->count, it->offset,
                                   member->wanted.offset};
    bool fits_stored = part.from_at + attribute_bytes(it) <= element_size(stored);
    if (!fits_stored || part.to_at + part.count * element_size(part.to) > element_size(wanted))
        return refuse("member %.200s of %.200s does not fit the %s %s", it->name, it->array,
                      fits_stored ? "program's" : "stored",
                      type_name(fits_stored ? wanted : stored).text);
    put(&conversion->parts, &part, sizeof part);
    return buffer_status(&conversion->parts);
}

static int match_records(struct catalog *catalog, const char *noun, const char *name, int stored,
                         int wanted, struct conversion *conversion)
{
    struct listed_attribute *members;
    size_t count = members_of(catalog, name, &members), named = 0, in_place = 0;
    for (size_t i = 0; i < count; i++) {
        named += members[i].wanted.is_named;
        in_place += is_in_place(&members[i]);
    }
    if (!named && stored != wanted)
        return refuse_type(noun, name, stored, wanted);
    bool is_copy = !named || (stored == wanted && in_place == count);
    int err = 0;
    for (size_t i = 0; !err && i < count; i++) {
        struct wanted_member *it = &members[i].wanted;
        if (!named)
            *it = (struct wanted_member){members[i].it.type, .offset = members[i].it.offset};
        else if (!is_copy && it->is_named)
            err = add_member(&members[i], stored, wanted, conversion);
        it->was_read = true;
    }
    return err;
}

int match_elements(struct catalog *catalog, const char *noun, const char *name, int stored,
                   int wanted, struct conversion *conversion)
{
    *conversion = (struct conversion){0};
    if (stored < 0 && wanted < 0)
        return match_records(catalog, noun, name, stored, wanted, conversion);
    int err = match_type(noun, name, stored, wanted);
    if (!err && stored != wanted)
        put(&conversion->parts, &(struct conversion_part){stored, wanted, .count = 1},
            sizeof(struct conversion_part));
    return err ? err : buffer_status(&conversion->parts);
}

int match_as_stored(struct catalog *catalog, const struct array *array)
{
    struct listed_attribute *members;
    size_t count = members_of(catalog, array->name, &members);
    for (const struct listed_attribute *it = members; count--; it++)
        if (it->wanted.is_named && !is_in_place(it))
            return refuse("member %.200s of %.200s is stored in another place or type; read the "
                          "array as a box",
                          it->it.name, array->name);
    for (count = members_of(catalog, array->name, &members); count--; members++)
        members->wanted = (struct wanted_member){members->it.type, members->it.offset,
                                                 members->wanted.is_named, .was_read = true};
    return 0;
}
