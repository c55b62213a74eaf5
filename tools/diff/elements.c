/* When two elements are equal, and how far apart they are if not. */
#include "elements.h"

#include <inttypes.h>
#include <math.h>

enum { NO_DISTANCE = -1 };

static bool is_number(int type)
{
    return kind_of_type(type) >= SIGNED && kind_of_type(type) <= COMPLEX;
}

static int parts_of(int type)
{
    return kind_of_type(type) == COMPLEX ? 2 : 1;
}

/* What is not a number is compared byte by byte. */
static int item_size(const struct field *field)
{
    return is_number(field->type) ? SION_TYPE_SIZE(field->type) : 1;
}

static int items_of(const struct field *field)
{
    return is_number(field->type) ? field->count : field->count * SION_TYPE_SIZE(field->type);
}

static struct value value_of(const struct field *field, enum side side, const char *element,
                             int item)
{
    struct value value = {.is_unwritten = !element};
    int size = item_size(field), parts = parts_of(field->type);
    if (element)
        memcpy(value.bytes, element + field->offset + (size_t)item * size, size);
    if (field->swap[side])
        sion_swap(value.bytes, value.bytes, size / parts, parts, true);
    return value;
}

struct gap {
    long double distance, magnitude; /* the second is that of the larger number */
};

/* They are subtracted as integers, so no difference is rounded away. */
static struct gap between_integers(int type, const void *a, const void *b)
{
    int size = SION_TYPE_SIZE(type);
    if (kind_of_type(type) == UNSIGNED) {
        uint64_t x = unsigned_at(a, size), y = unsigned_at(b, size);
        return (struct gap){x > y ? x - y : y - x, x > y ? x : y};
    }
    int64_t x = signed_at(a, size), y = signed_at(b, size);
    return (struct gap){x > y ? (uint64_t)x - (uint64_t)y : (uint64_t)y - (uint64_t)x,
                        fmaxl(fabsl((long double)x), fabsl((long double)y))};
}

static long double length_with(long double length, long double part)
{
    return length == 0 ? fabsl(part) : hypotl(length, part);
}

static struct gap between_reals(int type, const unsigned char *a, const unsigned char *b)
{
    int size = SION_TYPE_SIZE(type) / parts_of(type);
    long double distance = 0, of_a = 0, of_b = 0;
    for (int at = 0; at < SION_TYPE_SIZE(type); at += size) {
        long double x = real_at(a + at, size), y = real_at(b + at, size);
        if (isfinite(x) && isfinite(y)) {
            distance = length_with(distance, x - y);
            of_a = length_with(of_a, x);
            of_b = length_with(of_b, y);
        } else if (x != y && !(isnan(x) && isnan(y))) {
            return (struct gap){INFINITY, 0};
        }
    }
    return (struct gap){distance, of_a > of_b ? of_a : of_b};
}

/* Sets the distance. */
static bool are_equal(struct tolerance tolerance, struct difference *pair)
{
    const struct value *a = &pair->values[A], *b = &pair->values[B];
    int type = pair->field->type;
    pair->distance = NO_DISTANCE;
    if (a->is_unwritten || b->is_unwritten || !is_number(type))
        return a->is_unwritten == b->is_unwritten && a->bytes[0] == b->bytes[0];
    struct gap gap = kind_of_type(type) <= UNSIGNED ? between_integers(type, a->bytes, b->bytes)
                                                    : between_reals(type, a->bytes, b->bytes);
    pair->distance = gap.distance;
    if (tolerance.is_bitwise)
        return !memcmp(a->bytes, b->bytes, sizeof a->bytes);
    return gap.distance <= tolerance.absolute || gap.distance <= tolerance.relative * gap.magnitude;
}

static bool comes_before(const struct difference *a, const struct difference *b)
{
    return a->key != b->key ? a->key < b->key : a->index < b->index;
}

void elements_compare_alike(struct elements *it, sion_int64 index, sion_int64 count, const void *a,
                            const void *b)
{
    bool differs = false;
    for (const struct field *field = it->fields; field < it->fields + it->nfields; field++)
        for (int item = 0; item < items_of(field); item++) {
            struct difference pair = {
                it->key, index, field, item,
                .values = {value_of(field, A, a, item), value_of(field, B, b, item)}};
            if (are_equal(it->tolerance, &pair))
                continue;
            bool is_only = !it->unequal && !differs;
            if (is_only || comes_before(&pair, &it->first))
                it->first = pair;
            if (is_only || pair.distance > it->largest.distance ||
                (pair.distance == it->largest.distance && comes_before(&pair, &it->largest)))
                it->largest = pair;
            differs = true;
        }
    it->unequal += differs ? count : 0;
}

static bool have_one_byte_order(const struct elements *it)
{
    for (size_t i = 0; i < it->nfields; i++)
        if (it->fields[i].swap[A] != it->fields[i].swap[B])
            return false;
    return true;
}

void elements_compare(struct elements *it, sion_int64 index, sion_int64 count, const void *a,
                      const void *b)
{
    size_t size = SION_TYPE_SIZE(it->type);
    bool bytes_tell = have_one_byte_order(it);
    if (bytes_tell && !memcmp(a, b, count * size))
        return;
    const char *x = a, *y = b;
    for (sion_int64 i = 0; i < count; i++, x += size, y += size)
        if (!bytes_tell || memcmp(x, y, size) != 0)
            elements_compare_alike(it, index + i, 1, x, y);
}

static struct words words_of_value(const struct field *field, const struct value *value)
{
    if (value->is_unwritten)
        return (struct words){"unwritten"};
    bool has_words = is_number(field->type) || field->type == SION_TYPE_BOOL;
    return words_of_element(has_words ? field->type : SION_TYPE_RECORD(1), value->bytes);
}

struct words words_of_key(enum key_kind kind, uint64_t key)
{
    struct words words = {""};
    if (kind == SIGNED_ID)
        words_add(&words, "id %" PRId64, (int64_t)(key - SIGNED_ID_BIAS));
    else
        words_add(&words, "%s %" PRIu64, kind == ROW_NUMBER ? "row" : "id", key);
    return words;
}

static struct words words_of_place(const struct elements *it, const struct difference *pair)
{
    const struct field *field = pair->field;
    struct words words = {""};
    sion_int64 indices[SION_MAX_DIMS], rest = pair->index;
    for (int dim = it->ndims - 1; dim >= 0; rest /= it->shape[dim--])
        indices[dim] = rest % it->shape[dim];
    if (it->key_kind)
        words_add(&words, "[%s]", words_of_key(it->key_kind, pair->key).text);
    for (int dim = 0; dim < it->ndims && !it->is_one_per_row; dim++)
        words_add(&words, "[%lld]", indices[dim]);
    if (field->name)
        words_add(&words, items_of(field) > 1 ? ".%.200s[%d]" : ".%.200s", field->name, pair->item);
    else if (it->type < 0)
        words_add(&words, ", byte %zu", field->offset + (size_t)pair->item);
    return words;
}

static struct words words_of_bits(int type, const struct value *value)
{
    struct words words = {""};
    int size = SION_TYPE_SIZE(type) / parts_of(type);
    for (int at = 0; at < SION_TYPE_SIZE(type); at += size)
        words_add(&words, "%s%0*" PRIx64, at ? " " : "", 2 * size,
                  unsigned_at(value->bytes + at, size));
    return words;
}

static void report_pair(const struct elements *it, struct diff *diff, const char *label,
                        const struct difference *pair)
{
    const struct field *field = pair->field;
    struct words a = words_of_value(field, &pair->values[A]), how = {""};
    struct words b = words_of_value(field, &pair->values[B]);
    if (pair->distance > 0 && isfinite(pair->distance))
        words_add(&how, kind_of_type(field->type) <= UNSIGNED ? ", off by %.0Lf" : ", off by %Lg",
                  pair->distance);
    else if (!strcmp(a.text, b.text)) /* two NaNs */
        words_add(&how, ", with the bits %s vs %s",
                  words_of_bits(field->type, &pair->values[A]).text,
                  words_of_bits(field->type, &pair->values[B]).text);
    diff_report(diff, "  %s at %s: %s vs %s%s", label, words_of_place(it, pair).text, a.text,
                b.text, how.text);
}

void elements_report(const struct elements *it, struct diff *diff, const char *subject)
{
    if (!it->unequal)
        return;
    sion_int64 all = 1;
    for (int dim = 0; dim < it->ndims; dim++)
        all *= it->shape[dim];
    diff_report(diff, "%s: %lld of %lld elements differ", subject, it->unequal, all);
    report_pair(it, diff, "first", &it->first);
    if (it->largest.distance != NO_DISTANCE)
        report_pair(it, diff, "largest", &it->largest);
}
