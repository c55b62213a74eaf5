/* Restoring per-rank entries at once, and fields once all of them have been compared with what is
 * stored. */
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
