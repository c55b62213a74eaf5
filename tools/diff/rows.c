/* The columns of a side are read together, from front to back, and each row is packed into one
 * item. While both sides have the same ids the items are compared at once, and from then on they
 * are sorted by id first. So no list is read out of order, except for cells that are too long to
 * go into an item. */
#include "rows.h"

#include <stdlib.h>

#include "../common/progress.h"
#include "base/base.h"
#include "sorter.h"

/* The columns of a side share the first, but none has less than the second. */
enum { ALL_WINDOWS = 1 << 20, LONGEST_PACKED_CELL = 32 << 10 };

/* Lists */

/* A list of one side, and the part of it that is in memory. */
struct cursor {
    const struct input *in;
    const char *name;
    sion_int64 size, length; /* the bytes of an element, and their number */
    char *window;
    sion_int64 room, start, end; /* in elements */
    sion_int64 next;
};

static bool cursor_open(struct cursor *it, const struct input *in, const char *name, int type,
                        sion_int64 length, sion_int64 bytes)
{
    *it = (struct cursor){in, name, .size = SION_TYPE_SIZE(type), .length = length};
    it->room = max64(min64(bytes / it->size, length), 1);
    return (it->window = malloc((size_t)(it->room * it->size))) ||
           tool_fail("out of memory for the elements of array %s", name);
}

static bool cursor_load(struct cursor *it, sion_int64 start, sion_int64 most)
{
    sion_int64 count = min64(most, it->room);
    it->start = start;
    it->end = start + count;
    progress_advance(count * it->size);
    return sion_array_read(it->in->sid, it->name, &start, NULL, &count, NULL, it->window);
}

/* The next elements, which must exist and fit the window. NULL on failure. */
static const char *cursor_take(struct cursor *it, sion_int64 count)
{
    sion_int64 first = it->next;
    it->next += count;
    if ((first < it->start || it->next > it->end) && !cursor_load(it, first, it->length - first))
        return NULL;
    return it->window + (first - it->start) * it->size;
}

/* Cells: the elements that a column has for a row. An item has for each column the count, if it is
 * ragged, and then either the elements or their start in the list. */

struct cell {
    sion_int64 count, start;
    const char *data; /* NULL if it is long */
};

static bool is_long(const struct cursor *list, sion_int64 count)
{
    return count * list->size > LONGEST_PACKED_CELL;
}

static char *pack(char *to, const void *data, sion_int64 size)
{
    return mempcpy(to, data, (size_t)size);
}

static sion_int64 unpack_number(const char **from)
{
    sion_int64 number;
    memcpy(&number, *from, sizeof number);
    *from += sizeof number;
    return number;
}

static struct cell unpack_cell(const char **from, const struct column *column,
                               const struct cursor *list)
{
    struct cell cell = {.count = column->width ? column->width : unpack_number(from)};
    if (is_long(list, cell.count)) {
        cell.start = unpack_number(from);
    } else {
        cell.data = *from;
        *from += cell.count * list->size;
    }
    return cell;
}

/* The elements of a cell from `first` on, as many as fit the window. NULL on failure. */
static const char *cell_part(const struct cell *cell, struct cursor *list, sion_int64 first,
                             sion_int64 count)
{
    if (cell->data)
        return cell->data + first * list->size;
    return cursor_load(list, cell->start + first, count) ? list->window : NULL;
}

/* Rows */

/* Goes through the rows of one side. */
struct scan {
    const struct table *table;
    enum side side;
    enum key_kind key_kind;
    struct cursor ids, *lists;
    sion_int64 rows_read;
    char *packed;
    struct sorter sorter;
    struct item row;
};

static enum key_kind key_kind_of(const struct table *table)
{
    if (!table->ids[A].list)
        return ROW_NUMBER;
    return kind_of_type(table->ids[A].field.type) == UNSIGNED ||
                   kind_of_type(table->ids[B].field.type) == UNSIGNED
               ? UNSIGNED_ID
               : SIGNED_ID;
}

static bool read_key(struct scan *it, uint64_t *key)
{
    const struct field *field = &it->table->ids[it->side].field;
    *key = (uint64_t)it->rows_read;
    if (!it->ids.in)
        return true;
    const char *element = cursor_take(&it->ids, 1);
    if (!element)
        return false;
    int size = SION_TYPE_SIZE(field->type);
    _Alignas(uint64_t) char id[sizeof(uint64_t)];
    memcpy(id, element + field->offset, (size_t)size);
    if (field->swap[it->side])
        sion_swap(id, id, size, 1, true);
    *key =
        kind_of_type(field->type) == SIGNED ? (uint64_t)signed_at(id, size) : unsigned_at(id, size);
    *key += it->key_kind == SIGNED_ID ? SIGNED_ID_BIAS : 0;
    return true;
}

static bool refuse_lengths(const struct cursor *list)
{
    return tool_fail("the lengths of array %s in %s do not add up to its %lld elements", list->name,
                     list->in->path, list->length);
}

/* Returns the end of what it has packed, or NULL. */
static char *pack_cell(char *to, const struct column *column, struct cursor *list, bool is_last)
{
    sion_int64 count = column->width, left = list->length - list->next;
    if (!column->width) {
        memcpy(&count, to - sizeof count, sizeof count); /* the cell before */
        if ((count < 0 || count > left || (is_last && count < left)) && !refuse_lengths(list))
            return NULL;
        to = pack(to, &count, sizeof count);
    }
    if (is_long(list, count)) {
        to = pack(to, &list->next, sizeof list->next);
        list->next += count;
        return to;
    }
    if (!count)
        return to;
    const char *data = cursor_take(list, count);
    return data ? pack(to, data, count * list->size) : NULL;
}

/* Goes on to the next row in the order of storage. */
static bool read_row(struct scan *it)
{
    const struct table *table = it->table;
    it->row = (struct item){0};
    if (it->rows_read == table->rows[it->side])
        return true;
    char *end = read_key(it, &it->row.key) ? it->packed : NULL;
    bool is_last = ++it->rows_read == table->rows[it->side];
    for (size_t i = 0; end && i < table->ncolumns; i++)
        end = pack_cell(end, &table->columns[i], &it->lists[i], is_last);
    if (end)
        it->row = (struct item){it->row.key, (size_t)(end - it->packed), it->packed};
    return end;
}

/* The scan starts as all 0, and is left at the first row. */
static bool scan_open(struct scan *it, const struct diff *diff, const struct table *table,
                      enum side side)
{
    const struct input *in = &diff->in[side];
    const struct ids *ids = &table->ids[side];
    sion_int64 window = max64(ALL_WINDOWS / (int64_t)(table->ncolumns + 1), LONGEST_PACKED_CELL);
    size_t longest_row = 1;
    *it = (struct scan){table, side, .key_kind = key_kind_of(table)};
    if (!(it->lists = calloc(table->ncolumns + 1, sizeof *it->lists)))
        return tool_fail("out of memory for the columns of %s", table->subject.text);
    for (size_t i = 0; i < table->ncolumns; i++) {
        const struct column *column = &table->columns[i];
        struct cursor *list = &it->lists[i];
        if (!cursor_open(list, in, column->name, column->elements.type, column->length[side],
                         window))
            return false;
        if (!table->rows[side] && list->length)
            return refuse_lengths(list);
        longest_row +=
            2 * sizeof(sion_int64) + (size_t)min64(list->length * list->size, LONGEST_PACKED_CELL);
    }
    if (!(it->packed = malloc(longest_row)))
        return tool_fail("out of memory for a row of %s", table->subject.text);
    return (!ids->list ||
            cursor_open(&it->ids, in, ids->list, ids->type, table->rows[side], window)) &&
           read_row(it);
}

static void scan_close(struct scan *it)
{
    for (size_t i = 0; it->lists && i < it->table->ncolumns; i++)
        free(it->lists[i].window);
    free(it->lists);
    free(it->ids.window);
    free(it->packed);
    sorter_free(&it->sorter);
}

/* Matching */

/* Rows of some kind, and the key of the first. */
struct tally {
    sion_int64 rows;
    uint64_t first;
};

struct match {
    struct table *table;
    struct scan scans[SIDES];
    struct tally unmatched[SIDES], repeated[SIDES];
};

static void count_row(struct tally *tally, uint64_t key)
{
    if (!tally->rows++)
        tally->first = key;
}

static bool compare_cells(struct elements *elements, const struct cell cells[SIDES],
                          struct cursor *a, struct cursor *b)
{
    for (sion_int64 first = 0, count; first < cells[A].count; first += count) {
        count = min64(cells[A].count - first, min64(a->room, b->room));
        const char *x = cell_part(&cells[A], a, first, count);
        const char *y = x ? cell_part(&cells[B], b, first, count) : NULL;
        if (!y)
            return false;
        elements_compare(elements, first, count, x, y);
    }
    elements->shape[0] += cells[A].count;
    return true;
}

/* Ragged cells of different lengths are passed over, as the column of the lengths tells of them. */
static bool compare_pair(struct match *it)
{
    struct scan *a = &it->scans[A], *b = &it->scans[B];
    const char *x = a->row.data, *y = b->row.data;
    for (size_t i = 0; i < it->table->ncolumns; i++) {
        struct column *column = &it->table->columns[i];
        struct cell cells[] = {unpack_cell(&x, column, &a->lists[i]),
                               unpack_cell(&y, column, &b->lists[i])};
        column->elements.key = a->row.key;
        if (cells[A].count == cells[B].count &&
            !compare_cells(&column->elements, cells, &a->lists[i], &b->lists[i]))
            return false;
    }
    return true;
}

static bool are_a_pair(const struct scan scans[SIDES])
{
    return scans[A].row.data && scans[B].row.data && scans[A].row.key == scans[B].row.key;
}

static bool sort_rest(struct scan *it)
{
    while (it->row.data)
        if (!sorter_add(&it->sorter, it->row) || !read_row(it))
            return false;
    return sorter_sort(&it->sorter) && sorter_next(&it->sorter, &it->row);
}

static bool next_sorted(struct match *it, enum side side)
{
    struct scan *scan = &it->scans[side];
    uint64_t key = scan->row.key;
    if (!sorter_next(&scan->sorter, &scan->row))
        return false;
    if (scan->row.data && scan->row.key == key)
        count_row(&it->repeated[side], key);
    return true;
}

static bool match_rows(struct match *it)
{
    struct scan *scans = it->scans;
    const struct item *a = &scans[A].row, *b = &scans[B].row;
    bool ok = true;
    while (ok && are_a_pair(scans))
        ok = compare_pair(it) && read_row(&scans[A]) && read_row(&scans[B]);
    ok = ok && sort_rest(&scans[A]) && sort_rest(&scans[B]);
    while (ok && (a->data || b->data)) {
        if (are_a_pair(scans)) {
            ok = compare_pair(it) && next_sorted(it, A) && next_sorted(it, B);
            continue;
        }
        enum side side = !b->data || (a->data && a->key < b->key) ? A : B;
        count_row(&it->unmatched[side], scans[side].row.key);
        ok = next_sorted(it, side);
    }
    return ok;
}

static void report_match(struct diff *diff, const struct match *it)
{
    const struct table *table = it->table;
    for (enum side side = A; side < SIDES; side++) {
        const struct tally *repeated = &it->repeated[side], *unmatched = &it->unmatched[side];
        if (repeated->rows)
            diff_note(diff, "%s: ids repeat in %s, first %s; such rows are matched in their order",
                      table->subject.text, diff->in[side].path,
                      words_of_key(key_kind_of(table), repeated->first).text);
        if (unmatched->rows)
            diff_report(diff, "%s: %lld of %lld rows only in %s; first at %s", table->subject.text,
                        unmatched->rows, table->rows[side], diff->in[side].path,
                        words_of_key(key_kind_of(table), unmatched->first).text);
    }
    for (size_t i = 0; i < table->ncolumns; i++) {
        struct subject subject;
        snprintf(subject.text, sizeof subject.text, "array %s", table->columns[i].name);
        elements_report(&table->columns[i].elements, diff, subject.text);
    }
}

bool compare_rows(struct diff *diff, struct table *table)
{
    struct match match = {.table = table};
    for (struct column *it = table->columns; it < table->columns + table->ncolumns; it++) {
        it->elements.ndims = 1;
        it->elements.tolerance = diff->tolerance;
        it->elements.key_kind = key_kind_of(table);
        it->elements.is_one_per_row = it->width == 1;
    }
    bool ok = scan_open(&match.scans[A], diff, table, A) &&
              scan_open(&match.scans[B], diff, table, B) && match_rows(&match);
    if (ok)
        report_match(diff, &match);
    scan_close(&match.scans[A]);
    scan_close(&match.scans[B]);
    return ok;
}

/* Another order. The sum of the rows' hashes does not depend on it. That can only add a line to a
 * report of differences, so a hash is proof enough. */

static uint64_t hash_bytes(uint64_t hash, const char *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, size - at < sizeof word ? size - at : sizeof word);
        for (int round = 0; round < 2; round++, word = 1) {
            hash = (hash + word) * UINT64_C(0x9E3779B97F4A7C15);
            hash ^= hash >> 32;
        }
    }
    return hash;
}

/* By fields, which leave out the padding. */
static uint64_t hash_elements(uint64_t hash, const struct elements *it, const char *data,
                              sion_int64 count)
{
    for (; count > 0; count--, data += SION_TYPE_SIZE(it->type))
        for (const struct field *field = it->fields; field < it->fields + it->nfields; field++)
            hash = hash_bytes(hash, data + field->offset,
                              (size_t)field->count * (size_t)SION_TYPE_SIZE(field->type));
    return hash;
}

static bool hash_row(struct scan *it, uint64_t *hash)
{
    const char *from = it->row.data;
    *hash = 0;
    for (size_t i = 0; i < it->table->ncolumns; i++) {
        const struct column *column = &it->table->columns[i];
        struct cell cell = unpack_cell(&from, column, &it->lists[i]);
        for (sion_int64 first = 0, count; first < cell.count; first += count) {
            count = min64(cell.count - first, it->lists[i].room);
            const char *data = cell_part(&cell, &it->lists[i], first, count);
            if (!data)
                return false;
            *hash = hash_elements(*hash, &column->elements, data, count);
        }
    }
    return true;
}

bool report_if_reordered(struct diff *diff, const struct table *table)
{
    if (table->rows[A] != table->rows[B])
        return true;
    struct scan a = {0}, b = {0};
    uint64_t x = 0, y = 0, balance = 0;
    bool ok = scan_open(&a, diff, table, A) && scan_open(&b, diff, table, B);
    while (ok && a.row.data) {
        ok = hash_row(&a, &x) && hash_row(&b, &y) && read_row(&a) && read_row(&b);
        balance += x - y;
    }
    if (ok && !balance)
        diff_report(diff, "%s: only the order differs, and there are no ids to match by",
                    table->subject.text);
    scan_close(&a);
    scan_close(&b);
    return ok;
}
