/* Restoring a value, and comparing one with what the program expects. */
#include "state/state.h"

#include <stdio.h>

/* Gives a value's elements in the host's byte order, from malloc. */
static int load_value(const struct state *state, const struct attribute *wanted, int *type,
                      int64_t *count, char **elements)
{
    const struct catalog *catalog = catalog_of(state->container);
    const struct attribute *stored = attribute_named(catalog, "", wanted->name);
    if (!stored)
        return catalog_array(catalog, wanted->name)
                   ? refuse("%.200s is an array, not a value", wanted->name)
                   : refuse_absent("there is no value %.200s", wanted->name);
    int err = ALLOCATE(*elements, attribute_bytes(stored));
    if (err)
        return err;
    attribute_copy(stored, stored->count, *elements);
    *type = stored->type;
    *count = stored->count;
    return 0;
}

static int match_count(const struct attribute *wanted, int64_t count)
{
    return count == wanted->count ? 0
                                  : refuse("value %.200s has %" PRId64 " elements, not %" PRId64,
                                           wanted->name, count, wanted->count);
}

/* Stores the elements as the program has them. */
static int convert_value(struct state *state, const struct attribute *wanted, int type,
                         const char *elements, void *to)
{
    struct conversion conversion;
    int err = match_elements(catalog_of(state->container), "value", wanted->name, type,
                             wanted->type, &conversion);
    if (!err && is_conversion(&conversion))
        convert(&conversion, to, element_size(wanted->type), elements, element_size(type),
                wanted->count);
    else if (!err && wanted->count)
        memcpy(to, elements, attribute_bytes(wanted));
    conversion_free(&conversion);
    return err;
}

int restore_value(struct state *state, const struct attribute *value)
{
    char *elements = NULL;
    int64_t count = 0;
    int type = 0, err = load_value(state, value, &type, &count, &elements);
    if (!err && !(err = match_type("value", value->name, type, value->type)) &&
        !(err = match_count(value, count)))
        err = convert_value(state, value, type, elements, (void *)value->values);
    free(elements);
    return err;
}

struct number_name {
    char text[64];
};

/* Real numbers have as few digits as tell them from all others. */
static struct number_name number_name(const char *element, int type)
{
    struct number_name name = {""};
    union {
        int64_t integer;
        uint64_t natural;
        double real;
    } number;
    if (type == SION_TYPE_BOOL) {
        (void)snprintf(name.text, sizeof name.text, "%s", *element ? "true" : "false");
    } else if (type == SION_TYPE_UINT64) {
        widen(&number, type, element, type, 1);
        (void)snprintf(name.text, sizeof name.text, "%" PRIu64, number.natural);
    } else if (is_integer_type(type)) {
        widen(&number, SION_TYPE_INT64, element, type, 1);
        (void)snprintf(name.text, sizeof name.text, "%" PRId64, number.integer);
    } else if (is_widening(type, SION_TYPE_FLOAT64)) {
        widen(&number, SION_TYPE_FLOAT64, element, type, 1);
        for (int digits = 15;
             digits <= 17 && (!*name.text || strtod(name.text, NULL) != number.real); digits++)
            (void)snprintf(name.text, sizeof name.text, "%.*g", digits, number.real);
    }
    return name;
}

static int compare_elements(const char *name, int type, int64_t count, const char *stored,
                            const char *expected)
{
    int64_t size = element_size(type), at = 0;
    while (at < count && !memcmp(stored + at * size, expected + at * size, size))
        at++;
    if (at == count)
        return 0;
    struct number_name was = number_name(stored + at * size, type);
    int err =
        count > 1 ? refuse("element %" PRId64 " of %.200s", at, name) : refuse("%.200s", name);
    if (*was.text)
        error_append(" is %s, not %s", was.text, number_name(expected + at * size, type).text);
    else
        error_append(" is not as expected");
    return err;
}

static int compare_texts(const struct attribute *expected, const char *stored, int64_t length)
{
    if (length == expected->count && (!length || !memcmp(stored, expected->values, length)))
        return 0;
    return refuse("%.200s is \"%.*s\", not \"%.*s\"", expected->name, (int)min64(length, 100),
                  stored, (int)min64(expected->count, 100),
                  expected->count ? (const char *)expected->values : "");
}

/* Nothing is stored in the program, so the narrower of the two numbers may be either. */
static int compare_values(struct state *state, const struct attribute *expected, int type,
                          const char *stored)
{
    struct attribute wanted = *expected;
    char *converted;
    wanted.type = type > 0 && is_widening(expected->type, type) ? type : expected->type;
    int err = ALLOCATE(converted, 2 * attribute_bytes(&wanted));
    if (err)
        return err;
    char *own = converted + attribute_bytes(&wanted);
    widen(own, wanted.type, expected->values, expected->type, wanted.count);
    /* The bytes of a record that no member has are not compared. */
    memcpy(converted, own, attribute_bytes(&wanted));
    if (!(err = convert_value(state, &wanted, type, stored, converted)))
        err = compare_elements(wanted.name, wanted.type, wanted.count, converted, own);
    free(converted);
    return err;
}

int restore_expect(struct state *state, const struct attribute *value)
{
    char *elements = NULL;
    int64_t count = 0;
    int type = 0, err = load_value(state, value, &type, &count, &elements);
    if (!err && type == SION_TYPE_TEXT && value->type == type)
        err = compare_texts(value, elements, count);
    else if (!err && !(err = match_count(value, count)))
        err = compare_values(state, value, type, elements);
    free(elements);
    return err;
}
