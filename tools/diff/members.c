/* The members of records. If both sides have the same, records are compared member by member, and
 * else as bytes. */
#include <stdlib.h>

#include "api/tools.h"
#include "elements.h"

static struct words words_of_member(const struct record_member *member)
{
    struct words words = words_of_type(member->type, member->count);
    words_add(&words, " at byte %zu", member->offset);
    return words;
}

static struct field field_of(const struct record_member pair[SIDES])
{
    struct field field = {
        .name = pair->name, .type = pair->type, .count = pair->count, .offset = pair->offset};
    for (enum side side = A; side < SIDES; side++)
        field.swap[side] = !pair[side].big_endian != !sion_get_endianness();
    return field;
}

/* Makes a field of each member that both sides have alike. */
static bool match_members(struct diff *diff, const char *array, const int counts[SIDES],
                          struct elements *it)
{
    for (int next[SIDES] = {0}; next[A] < counts[A] || next[B] < counts[B];) {
        struct record_member pair[SIDES] = {0};
        for (enum side side = A; side < SIDES; side++)
            if (record_members(diff->in[side].sid, array, next[side], &pair[side]) < 0)
                return false;
        const char *names[] = {pair[A].name, pair[B].name}, *name = keep_first_name(names);
        if (!names[A] || !names[B])
            diff_report(diff, "member %s of array %s: only in %s", name, array,
                        diff->in[names[A] ? A : B].path);
        else if (pair[A].type != pair[B].type || pair[A].count != pair[B].count ||
                 pair[A].offset != pair[B].offset)
            diff_report(diff, "member %s of array %s: %s vs %s", name, array,
                        words_of_member(&pair[A]).text, words_of_member(&pair[B]).text);
        else
            it->fields[it->nfields++] = field_of(pair);
        next[A] += names[A] != NULL;
        next[B] += names[B] != NULL;
    }
    return true;
}

static int by_offset(const void *left, const void *right)
{
    const struct field *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static uint64_t end_of(const struct field *field)
{
    return field->offset + (uint64_t)field->count * (uint64_t)SION_TYPE_SIZE(field->type);
}

static bool members_fit(const struct elements *it)
{
    uint64_t size = SION_TYPE_SIZE(it->type);
    for (const struct field *field = it->fields; field < it->fields + it->nfields; field++)
        if (field->offset > size || end_of(field) > size)
            return false;
    return it->type < 0;
}

static size_t alignment_of(int type)
{
    return type < 0 ? 1 : SION_TYPE_SIZE(type) / (kind_of_type(type) == COMPLEX ? 2 : 1);
}

/* A compiler's padding holds anything, but a longer gap holds members that have no name. */
static void add_gap(struct elements *it, size_t from, size_t to, size_t alignment)
{
    if (to > from && (to - from >= alignment || to % alignment))
        it->fields[it->nfields++] =
            (struct field){.type = SION_TYPE_RECORD(1), .count = (int)(to - from), .offset = from};
}

static void add_gaps(struct elements *it)
{
    size_t members = it->nfields, end = 0, strictest = 1;
    qsort(it->fields, members, sizeof *it->fields, by_offset);
    for (const struct field *field = it->fields; field < it->fields + members; field++) {
        size_t alignment = alignment_of(field->type);
        add_gap(it, end, field->offset, alignment);
        strictest = alignment > strictest ? alignment : strictest;
        end = end_of(field) > end ? end_of(field) : end;
    }
    add_gap(it, end, SION_TYPE_SIZE(it->type), strictest);
    qsort(it->fields, it->nfields, sizeof *it->fields, by_offset);
}

bool compare_members(struct diff *diff, const char *array, struct elements *it)
{
    int counts[SIDES];
    for (enum side side = A; side < SIDES; side++)
        if ((counts[side] =
                 record_members(diff->in[side].sid, array, 0, &(struct record_member){0})) < 0)
            return false;
    it->fields = calloc(2 * (size_t)counts[A] + 1, sizeof *it->fields); /* with gaps around all */
    if (!it->fields)
        return tool_fail("out of memory for the members of array %s", array);
    if (!match_members(diff, array, counts, it))
        return false;
    if (counts[A] == counts[B] && it->nfields == (size_t)counts[A] && members_fit(it)) {
        add_gaps(it);
    } else {
        it->fields[0] = (struct field){.type = it->type, .count = 1};
        it->nfields = 1;
    }
    return true;
}
