/* Saving a set of rows. Each column is a list, to which each member adds its rows. So a row has the
 * same place in all of them. */
#include "state/state.h"

#include "array/select.h"
#include "background/recorder.h"
#include "format/crc.h"
#include "state/ids.h"

struct saved_set {
    char *name;
    int64_t owned, rows;
    bool is_empty;       /* on all members */
    struct buffer lists; /* of struct saved_list */
    uint64_t columns;    /* a checksum of all that does not depend on their order */

    /* By owner. */
    bool has_owner;
    struct column owners_column;
    struct buffer ids; /* those of its column `id`, as int64_t; they are checked at the end */
    bool is_by_owner;
};

struct saved_list {
    uint64_t name_sum, meaning;
};

static int find_set(const struct state *state, const char *name, struct saved_set **set)
{
    for_each_item (struct saved_set, it, state->sets)
        if (!strcmp(it->name, name)) {
            *set = it;
            return 0;
        }
    return refuse_unnamed_set(name);
}

static int add_set(struct state *state, const char *name, struct saved_set set,
                   struct saved_set **added)
{
    int err = print_new(&set.name, "%s", name);
    if (!err && !(*added = buffer_extend(&state->sets, sizeof set))) {
        free(set.name);
        return out_of_memory();
    }
    if (!err)
        **added = set;
    return err;
}

static const struct saved_list *find_list(const struct saved_set *set, const char *name)
{
    uint64_t name_sum = number_of_text(name);
    for_each_item (const struct saved_list, it, set->lists)
        if (it->name_sum == name_sum)
            return it;
    return NULL;
}

static uint64_t meaning_of(const struct column *column)
{
    return (uint64_t)column->width << 32 | (uint32_t)column->type;
}

/* The view of `rows` rows of `width` elements. */
static int view_rows(const struct column *column, int64_t rows, int64_t width, const char *data,
                     struct description *list, struct view *view)
{
    int err = select_share(column->name.text, column->type, rows * width, data, list, view);
    if (!err && column->stride) {
        *view = view_of(&(struct region){2, .to = {rows, width}}, element_size(column->type), data);
        view->pitch[0] = column->stride;
    }
    return err;
}

static int write_list(struct state *state, struct saved_set *set, const struct column *column,
                      const struct description *list, const struct view *view)
{
    struct saved_list saved = {number_of_text(list->name), meaning_of(column)};
    put(&set->lists, &saved, sizeof saved);
    set->columns += crc64(saved.name_sum, &saved.meaning, sizeof saved.meaning);
    int err = buffer_status(&set->lists);
    if (!err)
        err = use_name(state, AS_COLUMN, list->name, saved.meaning, 0);
    return err ? err : write_or_record_box(state->container, list, view);
}

static int keep_ids(struct saved_set *set, const struct column *column)
{
    struct conversion_part part = {column->type, .count = 1};
    part.to = element_size(part.from) < 8 ? SION_TYPE_INT64 : part.from;
    set->ids.size = 0;
    buffer_reserve(&set->ids, set->owned * sizeof(int64_t));
    char *ids = buffer_extend(&set->ids, set->owned * sizeof(int64_t));
    if (ids)
        convert(&(struct conversion){{(char *)&part, .size = sizeof part}}, ids, sizeof(int64_t),
                column->data, column->stride, set->owned);
    return buffer_status(&set->ids);
}

static bool holds_ids(const struct saved_set *set, const struct column *column)
{
    return column->width == 1 && is_integer_type(column->type) &&
           !strcmp(column->name.text + strlen(set->name), "/" ID_COLUMN);
}

static int write_column(struct state *state, struct saved_set *set, const struct column *column)
{
    struct description list;
    struct view view;
    int err = view_rows(column, set->owned, column->width, column->data, &list, &view);
    if (!err && set->is_by_owner && holds_ids(set, column) && !(err = keep_ids(set, column)) &&
        element_size(column->type) ==
            sizeof(int64_t)) /* it spares a pass over the program's rows */
        err = select_share(list.name, list.type, set->owned, set->ids.data, &list, &view);
    if (!err)
        err = write_list(state, set, column, &list, &view);
    return err ? err : save_mark(state, list.name, WIDTH, column->width);
}

static int write_ids(struct state *state, struct saved_set *set, const sion_int64 *ids)
{
    struct column column = {.type = SION_TYPE_INT64, .width = 1, .data = (char *)ids};
    int err = name_column(set->name, ID_COLUMN, &column.name);
    return err ? err : write_column(state, set, &column);
}

int save_rows_by_id(struct state *state, int err, const char *set, int64_t owned, int64_t rows,
                    const sion_int64 *ids)
{
    struct saved_set *added;
    if (!err && !(err = state_check(state)) &&
        !(err = add_set(state, set, (struct saved_set){.owned = owned, .rows = rows}, &added)))
        err = write_ids(state, added, ids);
    if ((err = state_meet(state, err, FOR_ROWS_BY_ID, set, NULL)))
        return err;
    return ids_check(state_team(state), state->checked_ids, set, (const int64_t *)ids, owned);
}

int save_rows_by_owner(struct state *state, int err, const char *set,
                       const struct ownership *ownership, int64_t *rows)
{
    struct saved_set *added = NULL;
    int64_t most = *rows;
    if (!err)
        err = add_set(state, set,
                      (struct saved_set){.owned = *rows,
                                         .rows = *rows,
                                         .is_by_owner = true,
                                         .has_owner = ownership->owner,
                                         .owners_column = ownership->column},
                      &added);
    err = state_meet(state, err, ownership->owner ? FOR_ROWS_BY_OWNER : FOR_EVEN_ROWS, set, &most);
    if (added)
        added->is_empty = !most;
    return err;
}

/* The lengths are written by the first of a ragged column's two calls. */
static int write_lengths(struct state *state, struct saved_set *set, const struct column *ragged)
{
    const sion_int64 *offsets = ragged->offsets;
    struct column column = {.name = lengths_name(ragged->name.text), .type = SION_TYPE_INT64};
    struct description list;
    struct view view;
    int64_t *lengths = NULL;
    int err = check_offsets(ragged, set->rows);
    if (err || find_list(set, column.name.text) ||
        (err = allocate_pages(&lengths, set->owned * sizeof *lengths)))
        return err;
    for (int64_t row = 0; row < set->owned; row++)
        lengths[row] = offsets[row + 1] - offsets[row];
    if (!(err = view_rows(&column, set->owned, 1, (char *)lengths, &list, &view)))
        err = write_list(state, set, &column, &list, &view);
    free(lengths);
    return err;
}

int save_offsets(struct state *state, int err, const struct column *column, int64_t *last)
{
    struct saved_set *set = NULL;
    if (!err && !(err = state_check(state)) && !(err = find_set(state, column->set, &set)) &&
        !(err = write_lengths(state, set, column)))
        *last = set->rows ? column->offsets[set->rows] : 0;
    return state_meet(state, err, FOR_OFFSETS, column->name.text, NULL);
}

static int write_ragged(struct state *state, struct saved_set *set, const struct column *column)
{
    struct description list;
    struct view view;
    int err = write_lengths(state, set, column);
    if (err)
        return err;
    int64_t first = set->owned ? column->offsets[0] : 0;
    int64_t count = set->owned ? column->offsets[set->owned] - first : 0;
    const char *data = column->data ? column->data + first * element_size(column->type) : NULL;
    if (!(err = view_rows(column, count, 1, data, &list, &view)))
        err = write_list(state, set, column, &list, &view);
    return err ? err : save_mark(state, list.name, WIDTH, RAGGED);
}

int save_column(struct state *state, const struct column *column)
{
    struct saved_set *set = NULL;
    int err = find_set(state, column->set, &set);
    return err ? err : (column->width == RAGGED ? write_ragged : write_column)(state, set, column);
}

/* What is saved must be enough for a restore to find the rows and their owners. */
static int end_set(struct state *state, struct saved_set *set)
{
    const struct column *column = &set->owners_column;
    const struct saved_list *list = set->has_owner ? find_list(set, column->name.text) : NULL;
    if (set->owned && set->has_owner && (!list || list->meaning != meaning_of(column)))
        return refuse("the owners of set %.200s go by column %.200s, which is not saved%s",
                      set->name, column->name.text, list ? " with that type and width" : "");
    if (set->owned && !set->lists.size)
        return refuse("set %.200s has rows, but no column", set->name);
    struct description empty;
    struct list_name name;
    struct view view;
    int err = use_name(state, AS_SET, set->name, set->owned ? set->columns : 0, 0);
    if (err || (err = name_column(set->name, ID_COLUMN, &name)) || find_list(set, name.text))
        return err;
    /* Readers would take anything else of that name for the set's ids. */
    if ((err = use_name(state, AS_COLUMN, name.text, 0, 0)) || !set->is_empty || set->lists.size ||
        (err = select_share(name.text, SION_TYPE_INT64, 0, NULL, &empty, &view)))
        return err;
    return write_or_record_box(state->container, &empty, &view);
}

int saved_sets_end(struct state *state)
{
    int err = 0;
    for_each_item (struct saved_set, set, state->sets)
        err = err ? err : end_set(state, set);
    return err;
}

int saved_sets_check_ids(struct state *state, int err)
{
    /* Without an error, all members have the same sets. */
    for_each_item (const struct saved_set, set, state->sets)
        if (!err && set->is_by_owner)
            err = ids_check(state_team(state), state->checked_ids, set->name,
                            (const int64_t *)(void *)set->ids.data,
                            (int64_t)(set->ids.size / sizeof(int64_t)));
    return err;
}

void saved_sets_free(struct state *state)
{
    for_each_item (struct saved_set, set, state->sets) {
        free(set->name);
        buffer_free(&set->lists);
        buffer_free(&set->ids);
    }
    buffer_free(&state->sets);
}
