/* Restoring a set of rows: its route is found at once, and its columns wait until they are filled
 * together. */
#include "state/route.h"

struct restored_set {
    char *name;
    bool has_route; /* else its columns are only compared with what is stored */
    int64_t rows;   /* of this member */
    struct route route;
    struct buffer columns; /* of struct wanted_column */
};

static struct catalog *state_catalog(const struct state *state)
{
    return catalog_of(state->container);
}

static int find_set(const struct state *state, const char *name, struct restored_set **set)
{
    for_each_item (struct restored_set, it, state->sets)
        if (!strcmp(it->name, name)) {
            *set = it;
            return 0;
        }
    return refuse_unnamed_set(name);
}

/* It is added even after an error, so that its columns find it. */
static int add_set(struct state *state, int err, const char *name, struct restored_set **set)
{
    struct restored_set added = {0};
    if (!name)
        return err;
    for_each_item (struct restored_set, it, state->sets)
        if (!strcmp(it->name, name))
            return err ? err : refuse("set %.200s is named twice", name);
    if (print_new(&added.name, "%s", name) || !(*set = buffer_extend(&state->sets, sizeof added))) {
        free(added.name);
        return err ? err : out_of_memory();
    }
    **set = added;
    if (err || set_find(state_catalog(state), name))
        return err;
    return refuse_absent("there is no set %.200s", name);
}

static int find_list(const struct state *state, const char *name, const struct array **list)
{
    struct array *found = NULL;
    if (!catalog_array(state_catalog(state), name))
        return refuse_absent("there is no column %.200s", name);
    int err = catalog_find(state_catalog(state), name, &found);
    *list = found;
    return err || found->description.ndims == 1 ? err : refuse("%.200s is no column", name);
}

static int refuse_width(const char *name, int64_t stored, int64_t wanted)
{
    if (stored == RAGGED || wanted == RAGGED)
        return refuse("column %.200s is %s", name, stored == RAGGED ? "ragged" : "not ragged");
    return refuse("column %.200s has the width %" PRId64 ", not %" PRId64, name, stored, wanted);
}

/* `rows` is the number that the set has, or -1 if that is not known. */
static int match_column(const struct state *state, const struct column *column, int64_t rows,
                        const struct array **list)
{
    const char *name = column->name.text;
    int err = find_list(state, name, list);
    if (err)
        return err;
    const struct description *stored = &(*list)->description;
    int64_t width = column_width(state_catalog(state), *list, column->width ? column->width : 1);
    if (width != column->width)
        return refuse_width(name, width, column->width);
    if (width != RAGGED && rows >= 0 &&
        (stored->shape[0] % width || stored->shape[0] / width != rows))
        return refuse("column %.200s has %" PRId64 " elements, not %" PRId64 " for each of %" PRId64
                      " rows",
                      name, stored->shape[0], width, rows);
    return (*list)->nboxes ? match_type("column", name, stored->type, column->type) : 0;
}

/* The lengths of a ragged column, as a column of their own. */
static int match_lengths(const struct state *state, const struct column *ragged, int64_t rows,
                         struct wanted_column *lengths)
{
    const struct array *list = catalog_array(state_catalog(state), ragged->name.text);
    *lengths = (struct wanted_column){{.name = lengths_name(ragged->name.text),
                                       .type = SION_TYPE_INT64,
                                       .width = 1,
                                       .stride = sizeof(int64_t)},
                                      .array = NULL};
    if (!catalog_array(state_catalog(state), lengths->column.name.text))
        return list ? refuse_width(list->name, 1, RAGGED)
                    : find_list(state, ragged->name.text, &list);
    int err = match_column(state, &lengths->column, rows, &lengths->array);
    return err || (lengths->array->description.type == SION_TYPE_INT64 &&
                   column_width(state_catalog(state), lengths->array, -1) < 0)
               ? err
               : refuse("%.200s holds no lengths", lengths->array->name);
}

/* A program may have left out the columns of a set that had no rows. */
static bool has_no_rows(const struct state *state, const char *set)
{
    const struct array *list = set_find(state_catalog(state), set);
    return list && !list->description.shape[0];
}

static int begin_by_id(struct state *state, struct restored_set *set, const struct array **ids)
{
    struct column column = {.type = SION_TYPE_INT64, .width = 1};
    int err = name_column(set->name, ID_COLUMN, &column.name);
    const struct array *list = err ? NULL : catalog_array(state_catalog(state), column.name.text);
    if (list && list->description.type == SION_TYPE_UINT64)
        column.type = SION_TYPE_UINT64;
    if (!err && !(err = match_column(state, &column, -1, ids)) &&
        !is_integer_type((*ids)->description.type))
        err = refuse("column %.200s holds no ids", column.name.text);
    return err ? err : route_begin(&set->route, state->container, *ids, 1, false);
}

int restore_rows_by_id(struct state *state, int err, const char *set, int64_t owned, int64_t rows,
                       const sion_int64 *ids)
{
    struct restored_set *it = NULL;
    const struct array *stored = NULL;
    (void)owned;
    if (!(err = add_set(state, err, set, &it)) && it)
        err = begin_by_id(state, it, &stored);
    if ((err = state_meet(state, err, FOR_ROWS_BY_ID, set, NULL)) || !it)
        return err;
    it->rows = rows;
    it->has_route = !(err = route_by_id(&it->route, set, stored, rows, (const int64_t *)ids));
    return err;
}

static int plan(struct state *state, struct wanted_column *wanted)
{
    const struct array *list = wanted->array;
    return match_elements(state_catalog(state), "column", list->name,
                          list->nboxes ? list->description.type : wanted->column.type,
                          wanted->column.type, &wanted->conversion);
}

static int begin_by_owner(struct state *state, struct restored_set *set, bool evenly,
                          struct wanted_column *owners)
{
    if (evenly) {
        const struct array *any = NULL;
        int err = find_list(state, set_find(state_catalog(state), set->name)->name, &any);
        return err ? err
                   : route_begin(&set->route, state->container, any,
                                 column_width(state_catalog(state), any, 1), true);
    }
    int err = match_column(state, &owners->column, -1, &owners->array);
    if (err || (err = plan(state, owners)))
        return err;
    return route_begin(&set->route, state->container, owners->array, owners->column.width, false);
}

int restore_rows_by_owner(struct state *state, int err, const char *set,
                          const struct ownership *ownership, int64_t *rows)
{
    struct restored_set *it = NULL;
    struct wanted_column owners = {.column = ownership->column};
    err = add_set(state, err, set, &it);
    bool evenly = !ownership->owner || (!err && has_no_rows(state, set));
    if (!err && it)
        err = begin_by_owner(state, it, evenly, &owners);
    err = state_meet(state, err, ownership->owner ? FOR_ROWS_BY_OWNER : FOR_EVEN_ROWS, set, NULL);
    if (!err && it) {
        it->rows = it->route.kept = evenly ? it->route.count : 0;
        it->has_route =
            evenly || !(err = route_by_owner(&it->route, ownership, &owners, &it->rows));
        *rows = it->rows;
    }
    conversion_free(&owners.conversion);
    return err;
}

static int check_buffer(const struct column *column, int64_t rows)
{
    int err = column->width == RAGGED ? check_offsets(column, rows) : 0;
    if (err || column->data || !rows ||
        (column->width == RAGGED && column->offsets[rows] == column->offsets[0]))
        return err;
    return refuse("column %.200s: the data pointer is NULL", column->name.text);
}

int restore_column(struct state *state, const struct column *column)
{
    struct restored_set *set = NULL;
    struct wanted_column wanted = {.column = *column}, lengths;
    int err = find_set(state, column->set, &set);
    if (err || has_no_rows(state, set->name))
        return err;
    if (!set_find(state_catalog(state), set->name))
        return state_follow();
    int64_t stored = set->has_route ? set->route.stored : -1;
    if ((err = match_column(state, column, stored, &wanted.array)) ||
        (column->width == RAGGED && (err = match_lengths(state, column, stored, &lengths))))
        return err;
    if (!set->has_route || (column->width == RAGGED && state->nmismatches))
        return state_follow(); /* the offsets may not have been filled */
    if ((err = check_buffer(column, set->rows)))
        return err;
    wanted.column.set = NULL; /* the program's text need not last */
    put(&set->columns, &wanted, sizeof wanted);
    return buffer_status(&set->columns);
}

int restore_offsets(struct state *state, int err, const struct column *column, int64_t *last)
{
    struct restored_set *set = NULL;
    struct wanted_column lengths = {0};
    sion_int64 *offsets = (sion_int64 *)column->offsets;
    if (!err && !(err = find_set(state, column->set, &set)) && !has_no_rows(state, set->name) &&
        set_find(state_catalog(state), set->name))
        err = match_lengths(state, column, set->has_route ? set->route.stored : -1, &lengths);
    if (!err && set->has_route && set->rows && !offsets)
        err = check_offsets(column, set->rows);
    if ((err = state_meet(state, err, FOR_OFFSETS, column->name.text, NULL)) || !set)
        return err;
    if (!set->has_route)
        return state_follow();
    lengths.column.data = offsets ? (char *)(offsets + 1) : NULL;
    if (lengths.array)
        err = move_columns(&set->route, 0,
                           &(struct buffer){(char *)&lengths.array, .size = sizeof(void *)},
                           &(struct buffer){(char *)&lengths, .size = sizeof lengths});
    *last = 0;
    for (int64_t row = 1; !err && offsets && row <= set->rows; row++) {
        if (offsets[row] < 0 || __builtin_add_overflow(*last, offsets[row], last))
            err = refuse_lengths(column->name.text);
        offsets[row] = *last;
    }
    if (offsets)
        offsets[0] = 0;
    return team_agree(state_team(state), err);
}

static int by_list(const void *left, const void *right)
{
    const struct wanted_column *a = left, *b = right;
    return (a->array > b->array) - (a->array < b->array);
}

int restored_sets_match(struct state *state)
{
    int err = 0;
    for_each_item (struct restored_set, set, state->sets) {
        struct wanted_column *columns = (void *)set->columns.data;
        size_t count = set->columns.size / sizeof *columns;
        sort(columns, count, sizeof *columns, by_list);
        for (size_t i = 0; !err && i < count; i++) {
            const char *name = columns[i].array->name;
            err = mismatch_pass(state, name,
                                i && !by_list(&columns[i - 1], &columns[i])
                                    ? refuse("column %.200s is named twice", name)
                                    : plan(state, &columns[i]));
        }
    }
    return err;
}

/* Collective. A member without rows need not have named the columns, but has to read its share. */
static int fill_columns(struct state *state, const struct restored_set *set)
{
    const struct wanted_column *own = (void *)set->columns.data;
    size_t left = set->columns.size / sizeof *own;
    struct buffer lists = {0};
    int err;
    for (;;) {
        const struct array *list = left ? own->array : NULL;
        if ((err = first_array_of_all(state, buffer_status(&lists), &list)) || !list)
            break;
        put(&lists, (const void *)&list, sizeof(void *));
        if (left && own->array == list)
            own++, left--;
    }
    if (!err && lists.size)
        err = move_columns(&set->route, 0, &lists, &set->columns);
    buffer_free(&lists);
    return err;
}

static void forget_columns(struct restored_set *set)
{
    for_each_item (struct wanted_column, it, set->columns)
        conversion_free(&it->conversion);
    buffer_free(&set->columns);
}

int restored_sets_fill(struct state *state, int err)
{
    for_each_item (struct restored_set, set, state->sets) {
        err = err ? err : fill_columns(state, set);
        forget_columns(set);
    }
    return err;
}

void restored_sets_free(struct state *state)
{
    for_each_item (struct restored_set, set, state->sets) {
        forget_columns(set);
        route_free(&set->route);
        free(set->name);
    }
    buffer_free(&state->sets);
}
