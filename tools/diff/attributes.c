/* The attributes of the containers or of an array, by name. One pair is in memory at a time. */
#include <stdlib.h>

#include "elements.h"

static bool load(const struct input *in, const char *array, struct input_attribute *it)
{
    it->count = sion_attr_read(in->sid, array, it->name, it->type, 0, NULL);
    if (it->count < 0)
        return false;
    it->values = calloc((size_t)(it->count * SION_TYPE_SIZE(it->type)) + 1, 1);
    if (!it->values)
        return tool_fail("out of memory for an attribute of %s", in->path);
    return sion_attr_read(in->sid, array, it->name, it->type, it->count, it->values) >= 0;
}

static void compare_values(struct diff *diff, const char *subject, const struct input_attribute *a,
                           const struct input_attribute *b)
{
    if (a->type != b->type || a->count != b->count ||
        (a->type == SION_TYPE_TEXT && memcmp(a->values, b->values, (size_t)a->count) != 0)) {
        diff_report(diff, "%s: %s vs %s", subject, words_of_attribute(a).text,
                    words_of_attribute(b).text);
        return;
    }
    struct field whole = {.type = a->type, .count = 1};
    struct elements elements = {.type = a->type,
                                .ndims = 1,
                                .shape = {a->count},
                                .fields = &whole,
                                .nfields = 1,
                                .tolerance = diff->tolerance};
    elements_compare(&elements, 0, a->count, a->values, b->values);
    elements_report(&elements, diff, subject);
}

static struct subject subject_of(const char *array, const char *name)
{
    struct subject subject;
    snprintf(subject.text, sizeof subject.text, "attribute %s%s%s", name, array ? " of array " : "",
             array ? array : "");
    return subject;
}

bool compare_attributes(struct diff *diff, const char *array)
{
    const struct input *in = diff->in;
    int counts[SIDES], next[SIDES] = {0};
    bool ok = true;
    for (enum side side = A; side < SIDES; side++) {
        counts[side] =
            in[side].keyval && !in[side].is_part ? sion_attr_count(in[side].sid, array) : 0;
        ok &= counts[side] >= 0;
    }
    while (ok && (next[A] < counts[A] || next[B] < counts[B])) {
        struct input_attribute pair[SIDES] = {0};
        for (enum side side = A; side < SIDES; side++)
            if (next[side] < counts[side] &&
                !(pair[side].name =
                      sion_attr_name(in[side].sid, array, next[side], &pair[side].type)))
                return false;
        const char *names[] = {pair[A].name, pair[B].name};
        struct subject subject = subject_of(array, keep_first_name(names));
        if (!names[A] || !names[B])
            diff_report(diff, "%s: only in %s", subject.text, in[names[A] ? A : B].path);
        else if ((ok = load(&in[A], array, &pair[A]) && load(&in[B], array, &pair[B])))
            compare_values(diff, subject.text, &pair[A], &pair[B]);
        for (enum side side = A; side < SIDES; side++) {
            next[side] += names[side] != NULL;
            free(pair[side].values);
        }
    }
    return ok;
}
