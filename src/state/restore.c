/* Restoring values and per-rank entries at once, and fields once all of them have been compared
 * with what is stored. */
#include "state/state.h"

#include <stdio.h>

#include "array/read.h"
#include "state/route.h"

/* A keeper may hear of all boxes that one collective read asks for, so their number is bounded. */
enum { BOXES_OF_ALL = 1 << 18, LEAST_BOXES = 16 };

struct field {
    const struct array *array;
    int type;
    struct view view;
    struct conversion conversion; /* of the first box of an array and a type, for all */
};

static int find_array(const struct state *state, const char *noun, const char *name,
                      struct array **array)
{
    const struct catalog *catalog = catalog_of(state->container);
    if (catalog_array(catalog, name))
        return catalog_find(catalog, name, array);
    return attribute_named(catalog, "", name) ? refuse("%.200s is a value, not a %s", name, noun)
                                              : refuse_absent("there is no %s %.200s", noun, name);
}

int restore_field(struct state *state, const struct description *wanted, const struct view *view)
{
    struct array *array = NULL;
    int err = find_array(state, "field", wanted->name, &array);
    if (err || (err = match_array(catalog_of(state->container), "field", array, wanted)) ||
        !view_bounds(view, NULL, &(struct region){0}))
        return err;
    put(&state->fields, &(struct field){array, wanted->type, .view = *view}, sizeof(struct field));
    return buffer_status(&state->fields);
}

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
    memcpy(*elements, stored->values, attribute_bytes(stored));
    order_for_host(*elements, stored->type, attribute_bytes(stored), stored->big_endian);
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

static int find_per_rank(const struct state *state, const struct description *wanted,
                         struct array **list, int64_t *first)
{
    const struct container *container = state->container;
    const struct team *team = container->team;
    const char *name = wanted->name;
    int64_t count;
    int err = find_array(state, "per-rank entry", name, list);
    if (err || !(*list)->description.list)
        return err ? err : refuse("%.200s is a field, not a per-rank entry", name);
    if (container->nstreams != team->size)
        return refuse("per-rank entry %.200s is of %d ranks, not %d", name, container->nstreams,
                      team->size);
    list_share(container, *list, team->rank, first, &count);
    return count == wanted->count[0]
               ? 0
               : refuse("per-rank entry %.200s has %" PRId64 " elements on rank %d, not %" PRId64,
                        name, count, team->rank, wanted->count[0]);
}

int restore_per_rank(struct state *state, const struct description *list, const struct view *view)
{
    struct array *stored = NULL;
    struct conversion conversion;
    struct view own = *view;
    int err = find_per_rank(state, list, &stored, &own.axes[0].start);
    if (err || !list->count[0])
        return err;
    own.conversion = &conversion;
    if (!(err = match_elements(catalog_of(state->container), "per-rank entry", list->name,
                               stored->description.type, list->type, &conversion)))
        err = array_read(state->container, stored, &own);
    conversion_free(&conversion);
    return err;
}

static bool has_member(const struct catalog *catalog, const char *name)
{
    struct list_name array;
    const char *slash = strrchr(name, '/');
    if (!slash || slash - name > MAX_ARRAY_NAME)
        return false;
    (void)snprintf(array.text, sizeof array.text, "%.*s", (int)(slash - name), name);
    return attribute_find(catalog, &(struct attribute){array.text, slash + 1, .is_member = true});
}

bool can_restore(const struct container *container, const char *name)
{
    const struct catalog *catalog = catalog_of(container);
    if (catalog_array(catalog, name))
        return !attribute_named(catalog, name, RANKS) ||
               container->nstreams == container->team->size;
    return attribute_named(catalog, "", name) || set_find(catalog, name) ||
           has_member(catalog, name);
}

static int by_array_and_type(const void *left, const void *right)
{
    const struct field *a = left, *b = right;
    return a->array != b->array ? (a->array > b->array) - (a->array < b->array)
                                : compare64(a->type, b->type);
}

static int match_fields(struct state *state)
{
    struct field *fields = (void *)state->fields.data;
    size_t count = state->fields.size / sizeof *fields;
    int err = 0;
    sort(fields, count, sizeof *fields, by_array_and_type);
    for (struct field *it = fields; !err && it < fields + count; it++) {
        const struct array *array = it->array;
        bool is_first = it == fields || by_array_and_type(it - 1, it);
        it->view.conversion = is_first ? &it->conversion : it[-1].view.conversion;
        if (is_first)
            err = mismatch_pass(state, array->name,
                                match_elements(catalog_of(state->container), "field", array->name,
                                               array->description.type, it->type, &it->conversion));
    }
    return err;
}

int first_array_of_all(const struct state *state, int err, const struct array **array)
{
    const struct catalog *catalog = catalog_of(state->container);
    int64_t from_end = *array ? catalog->arrays + catalog->narrays - *array : 0;
    err = team_exchange(state_team(state), err, NULL, &from_end);
    *array = from_end ? &catalog->arrays[catalog->narrays - from_end] : NULL;
    return err;
}

/* Collective. */
static int fill_fields(struct state *state)
{
    struct team *team = state_team(state);
    const struct field *next = (void *)state->fields.data;
    size_t left = state->fields.size / sizeof *next;
    size_t most = min64((int64_t)left, max64(LEAST_BOXES, BOXES_OF_ALL / team->size));
    struct view *views;
    int err = ALLOCATE(views, most);
    for (;;) {
        const struct array *array = left ? next->array : NULL;
        if ((err = first_array_of_all(state, err, &array)) || !array)
            break;
        size_t count = 0;
        for (; left && count < most && next->array == array; left--)
            views[count++] = next++->view;
        err = array_read_together(state->container, team, 0, array, views, count);
    }
    free(views);
    return err;
}

void fields_free(struct state *state)
{
    for_each_item (struct field, it, state->fields)
        conversion_free(&it->conversion);
    buffer_free(&state->fields);
}

int restore_wait(struct state *state, int err, enum meeting meeting)
{
    if (!err && !(err = match_fields(state)))
        err = restored_sets_match(state);
    int64_t has_mismatch = state->nmismatches > 0;
    if (!(err = state_meet(state, err, meeting, NULL, &has_mismatch)))
        err = has_mismatch ? state_follow() : fill_fields(state);
    fields_free(state);
    return restored_sets_fill(state, err);
}
