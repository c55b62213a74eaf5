/* Finds what is to be compared by id: the sets of rows, and the lists of records with a member
 * `id`. The arrays SET/COLUMN that do not fit their set are left to be compared by place. */
#include <stdlib.h>

#include "api/tools.h"
#include "arrays.h"
#include "rows.h"

/* Ids */

static bool is_integer(int type)
{
    return kind_of_type(type) == SIGNED || kind_of_type(type) == UNSIGNED;
}

static bool find_id_member(const struct diff *diff, enum side side, const char *name, int type,
                           struct ids *ids)
{
    struct record_member it;
    int count;
    for (int i = 0; (count = record_members(diff->in[side].sid, name, i, &it)) > i; i++)
        if (!strcmp(it.name, "id") && is_integer(it.type) && it.count == 1 &&
            -type >= SION_TYPE_SIZE(it.type) &&
            it.offset <= (size_t)(-type - SION_TYPE_SIZE(it.type))) {
            *ids = (struct ids){name, type, {.type = it.type, .count = 1, .offset = it.offset}};
            ids->field.swap[side] = !it.big_endian != !sion_get_endianness();
        }
    return count >= 0;
}

/* Gives the table the ids in these records, if both sides have some. */
static bool take_id_members(const struct diff *diff, const char *name,
                            const struct array pair[SIDES], struct table *table)
{
    struct ids ids[SIDES] = {0};
    for (enum side side = A; side < SIDES; side++)
        if (pair[side].type < 0 && !find_id_member(diff, side, name, pair[side].type, &ids[side]))
            return false;
    if (ids[A].list && ids[B].list)
        memcpy(table->ids, ids, sizeof ids);
    return true;
}

/* Lists */

static struct column column_of(const char *name, const struct array pair[SIDES], sion_int64 width)
{
    return (struct column){
        name, width, {pair[A].shape[0], pair[B].shape[0]}, {.type = pair[A].type}};
}

static struct table table_of_list(struct column *column)
{
    struct table table = {
        .rows = {column->length[A], column->length[B]}, .columns = column, .ncolumns = 1};
    snprintf(table.subject.text, sizeof table.subject.text, "array %s", column->name);
    return table;
}

static bool compare_table(struct diff *diff, struct table *table)
{
    struct column *end = table->columns + table->ncolumns;
    bool ok = true, differs = false;
    for (struct column *it = table->columns; ok && it < end; it++)
        ok = compare_members(diff, it->name, &it->elements);
    ok = ok && compare_rows(diff, table);
    for (struct column *it = table->columns; it < end; it++)
        differs |= it->elements.unequal > 0;
    if (ok && differs && !table->ids[A].list)
        ok = report_if_reordered(diff, table);
    for (struct column *it = table->columns; it < end; it++) {
        ok = ok && compare_attributes(diff, it->name);
        free(it->elements.fields);
    }
    return ok;
}

/* A per-rank entry stays with its rank, whatever ids it has. */
bool compare_records_by_id(struct diff *diff, struct entry *entry, const struct array pair[SIDES])
{
    if (!pair[A].is_list || !pair[B].is_list || pair[A].type != pair[B].type || pair[A].ranks > 0)
        return true;
    struct column column = column_of(entry->name, pair, 1);
    struct table table = table_of_list(&column);
    if (!take_id_members(diff, entry->name, pair, &table))
        return false;
    entry->is_compared = table.ids[A].list;
    return !entry->is_compared || compare_table(diff, &table);
}

bool report_if_list_is_reordered(struct diff *diff, const char *name,
                                 const struct elements *elements)
{
    struct column column = {name, 1, {elements->shape[0], elements->shape[0]}, *elements};
    struct table table = table_of_list(&column);
    return report_if_reordered(diff, &table);
}

/* Sets */

/* An array SET/COLUMN that both sides have. */
struct candidate {
    struct entry *entry;
    size_t prefix; /* the length of "SET/" */
    struct array pair[SIDES];
};

struct set {
    struct diff *diff;
    struct entry *entries; /* all, in which to look for lengths */
    size_t nentries;
    struct candidate *first, *end, *id;
    bool has_rows;
    struct table table;
};

/* Whether all elements can be read, and as rows that belong to no rank. */
static bool are_rows(const struct array pair[SIDES])
{
    for (const struct array *it = pair; it < pair + SIDES; it++)
        if (it->ndims != 1 || it->ranks > 0 || !(it->is_list || it->promise.is_complete))
            return false;
    return true;
}

/* The first column says how many rows there are, and the others must agree. */
static bool fits_rows(struct set *set, const struct array pair[SIDES], sion_int64 width)
{
    sion_int64 *rows = set->table.rows;
    for (enum side side = A; side < SIDES; side++) {
        if (!set->has_rows)
            rows[side] = pair[side].shape[0] / width;
        if (pair[side].shape[0] % width || pair[side].shape[0] / width != rows[side])
            return false;
    }
    set->has_rows = true;
    return true;
}

static void add_column(struct set *set, struct entry *entry, const struct array pair[SIDES],
                       sion_int64 width)
{
    set->table.columns[set->table.ncolumns++] = column_of(entry->name, pair, width);
    entry->is_compared = true;
}

static int by_name(const void *name, const void *entry)
{
    return strcmp(name, ((const struct entry *)entry)->name);
}

static bool add_ragged_column(struct set *set, const struct candidate *it)
{
    struct subject name;
    struct array pair[SIDES];
    snprintf(name.text, sizeof name.text, "%s/lengths", it->entry->name);
    struct entry *lengths =
        bsearch(name.text, set->entries, set->nentries, sizeof *set->entries, by_name);
    if (!lengths || !is_in_both(lengths))
        return true;
    if (!inquire_pair(set->diff, lengths, pair))
        return false;
    if (are_rows(pair) && pair[A].type == SION_TYPE_INT64 && pair[B].type == SION_TYPE_INT64 &&
        fits_rows(set, pair, 1)) {
        add_column(set, lengths, pair, 1);
        add_column(set, it->entry, it->pair, 0);
    }
    return true;
}

static bool add_marked_columns(struct set *set)
{
    for (const struct candidate *it = set->first; it < set->end; it++) {
        sion_int64 width = it->pair[A].width;
        if (it == set->id || width < 0 || width != it->pair[B].width || !are_rows(it->pair) ||
            it->pair[A].type != it->pair[B].type)
            continue;
        if (!width && !add_ragged_column(set, it))
            return false;
        if (!width || !fits_rows(set, it->pair, width))
            continue;
        add_column(set, it->entry, it->pair, width);
        if (width == 1 && !set->table.ids[A].list &&
            !take_id_members(set->diff, it->entry->name, it->pair, &set->table))
            return false;
    }
    return true;
}

/* Of a list without a mark, by the number of ids; or 0 if it can be no column. */
static sion_int64 implied_width(struct set *set, const struct array pair[SIDES])
{
    enum side side = set->table.rows[A] ? A : B;
    sion_int64 width = set->table.rows[side] ? pair[side].shape[0] / set->table.rows[side] : 0;
    return width && pair[A].is_list && pair[B].is_list && are_rows(pair) &&
                   pair[A].type == pair[B].type && fits_rows(set, pair, width)
               ? width
               : 0;
}

/* A program may write a set as plain lists. But the name X/id alone could be chance, so all the
 * arrays beside it must fit. */
static void add_plain_columns(struct set *set)
{
    for (const struct candidate *it = set->first; it < set->end; it++)
        if (it != set->id && !implied_width(set, it->pair))
            return;
    for (const struct candidate *it = set->first; it < set->end; it++)
        if (it != set->id)
            add_column(set, it->entry, it->pair, implied_width(set, it->pair));
}

static void find_id_column(struct set *set)
{
    for (struct candidate *it = set->first; it < set->end; it++) {
        const struct array *pair = it->pair;
        if (strcmp(it->entry->name + it->prefix, "id") != 0 || !are_rows(pair))
            continue;
        for (enum side side = A; side < SIDES; side++)
            if (!is_integer(pair[side].type) ||
                !(pair[side].width == 1 || (pair[side].width < 0 && pair[side].is_list)))
                return;
        for (enum side side = A; side < SIDES; side++)
            set->table.ids[side] = (struct ids){
                it->entry->name, pair[side].type, {.type = pair[side].type, .count = 1}};
        fits_rows(set, pair, 1);
        set->id = it;
    }
}

static bool compare_set(struct set *set)
{
    struct diff *diff = set->diff;
    for (struct candidate *it = set->first; it < set->end; it++)
        if (!inquire_pair(diff, it->entry, it->pair))
            return false;
    find_id_column(set);
    const struct candidate *id = set->id;
    bool has_marked_ids = id && (id->pair[A].width == 1 || id->pair[B].width == 1);
    if (!add_marked_columns(set))
        return false;
    if (id && !has_marked_ids && !set->table.ncolumns)
        add_plain_columns(set);
    if (!has_marked_ids && !set->table.ncolumns)
        return true;
    if (id)
        id->entry->is_compared = true;
    if (id && id->pair[A].type != id->pair[B].type)
        report_types_and_shapes(diff, id->entry->name, id->pair);
    return compare_table(diff, &set->table) && (!id || compare_attributes(diff, id->entry->name));
}

static int compare_prefixes(const struct candidate *a, const struct candidate *b)
{
    int order =
        memcmp(a->entry->name, b->entry->name, a->prefix < b->prefix ? a->prefix : b->prefix);
    return order ? order : (a->prefix > b->prefix) - (a->prefix < b->prefix);
}

/* By name alone, a/b/x would come between a/a and a/c. */
static int by_set(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    int order = compare_prefixes(a, b);
    return order ? order : strcmp(a->entry->name, b->entry->name);
}

/* Takes the candidates of one set from the front, and compares it. */
static bool compare_next_set(struct set *set, const struct candidate *end)
{
    while (set->end < end && !compare_prefixes(set->first, set->end))
        set->end++;
    struct table *table = &set->table;
    snprintf(table->subject.text, sizeof table->subject.text, "set %.*s",
             (int)set->first->prefix - 1, set->first->entry->name);
    /* Each may bring its lengths. */
    table->columns = calloc(2 * (size_t)(set->end - set->first) + 1, sizeof *table->columns);
    bool ok = (table->columns || tool_fail("out of memory for columns")) && compare_set(set);
    free(table->columns);
    return ok || tool_fail("cannot compare the %s", table->subject.text);
}

bool compare_sets(struct diff *diff, struct entry *entries, size_t count)
{
    struct candidate *all = calloc(count + 1, sizeof *all), *end = all;
    if (!all)
        return tool_fail("out of memory for the names of the arrays");
    for (struct entry *it = entries; it < entries + count; it++) {
        const char *slash = strrchr(it->name, '/');
        if (slash && is_in_both(it))
            *end++ = (struct candidate){it, .prefix = (size_t)(slash + 1 - it->name)};
    }
    qsort(all, (size_t)(end - all), sizeof *all, by_set);
    bool ok = true;
    for (struct candidate *next = all; next < end;) {
        struct set set = {diff, entries, count, .first = next, .end = next};
        ok &= compare_next_set(&set, end);
        next = set.end;
    }
    free(all);
    return ok;
}
