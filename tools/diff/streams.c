/* Plain streams and the program's own keys, task by task. A task that a container lacks counts as
 * empty, and the records that hold arrays are passed over, so the number of tasks alone makes no
 * difference. */
#include <inttypes.h>
#include <stdlib.h>

#include "../common/progress.h"
#include "../common/records.h"
#include "../dump/values.h"
#include "diff.h"
#include "sorter.h"

enum { SLICE = 1 << 20 };

/* Bytes */

struct unequal_bytes {
    sion_int64 count, first;
    unsigned char values[SIDES]; /* of the first */
};

/* Of the next so many in the task's two streams. */
static bool compare_bytes(const struct diff *diff, int task, sion_int64 bytes,
                          struct unequal_bytes *found)
{
    static unsigned char slices[SIDES][SLICE];
    *found = (struct unequal_bytes){0};
    for (sion_int64 done = 0; done < bytes; done += SLICE) {
        size_t size = bytes - done < SLICE ? (size_t)(bytes - done) : SLICE;
        if (!input_read(&diff->in[A], task, slices[A], size) ||
            !input_read(&diff->in[B], task, slices[B], size))
            return false;
        progress_advance(SIDES * (long long)size);
        if (!memcmp(slices[A], slices[B], size))
            continue;
        for (size_t i = 0; i < size; i++)
            if (slices[A][i] != slices[B][i] && !found->count++)
                *found =
                    (struct unequal_bytes){1, done + (sion_int64)i, {slices[A][i], slices[B][i]}};
    }
    return true;
}

static sion_int64 length_of(const struct input *in, int task, bool keyval)
{
    return task < in->ntasks && in->keyval == keyval ? input_length(in, task) : 0;
}

static bool compare_plain(struct diff *diff, int task)
{
    sion_int64 a = length_of(&diff->in[A], task, false), b = length_of(&diff->in[B], task, false);
    struct unequal_bytes found;
    if (a != b)
        diff_report(diff, "task %d: %lld bytes vs %lld", task, a, b);
    if (!a || !b)
        return true;
    sion_int64 common = a < b ? a : b;
    if (!input_seek(&diff->in[A], task, 0) || !input_seek(&diff->in[B], task, 0) ||
        !compare_bytes(diff, task, common, &found))
        return false;
    if (found.count)
        diff_report(diff, "task %d: %lld of %lld bytes differ; first at byte %lld: %02x vs %02x",
                    task, found.count, common, found.first, found.values[A], found.values[B]);
    return true;
}

/* Walking through the program's records in two streams at once */

struct record {
    uint64_t key;
    int64_t at, length; /* of the value; `at` is 0 past the last record */
};

struct walk {
    const struct input *in;
    int task;
    sion_int64 end;
    bool swap;
    struct record record;
};

/* The stream is at the end of the present value, and is left at the start of the next. */
static bool step(struct walk *walk)
{
    for (;;) {
        struct record_head head;
        sion_int64 start = walk->record.at + walk->record.length;
        sion_int64 at = start + (sion_int64)sizeof head;
        walk->record = (struct record){0};
        if (start == walk->end)
            return true;
        if (!input_read(walk->in, walk->task, &head, sizeof head))
            return false;
        sion_swap(&head, &head, sizeof head.key, 2, walk->swap);
        if (head.length < 0 || head.length > walk->end - at)
            return tool_fail("task %d of %s is damaged: the record at byte %lld does not fit",
                             walk->task, walk->in->path, start);
        progress_advance(sizeof head);
        walk->record = (struct record){head.key, at, head.length};
        if (!record_holds_array(&head))
            return true;
        if (!records_skip_value(walk->in, walk->task, &head))
            return false;
    }
}

static bool skip(struct walk *walk)
{
    struct record_head head = {walk->record.key, walk->record.length};
    return records_skip_value(walk->in, walk->task, &head) && step(walk);
}

static bool start_walk(struct walk *walk, const struct input *in, int task)
{
    *walk = (struct walk){.in = in, .task = task, .end = length_of(in, task, true)};
    if (!walk->end)
        return true;
    if (!input_seek(in, task, 0))
        return false;
    walk->swap = input_current_file(in)->big_endian != sion_get_endianness();
    return step(walk);
}

/* Keys. The nth record of a key is compared with the nth of that key on the other side. */

struct unequal_records {
    sion_int64 count;
    enum side side; /* one that has the first of them */
    struct record first;
    struct words how;
};

/* Returns whether it is the first, which the caller then describes. */
static bool count_record(struct unequal_records *found, enum side side, struct record record)
{
    if (found->count++)
        return false;
    found->side = side;
    found->first = record;
    return true;
}

static bool compare_values(const struct diff *diff, int task, struct record record,
                           struct unequal_records *found)
{
    struct unequal_bytes bytes;
    if (!compare_bytes(diff, task, record.length, &bytes))
        return false;
    if (bytes.count && count_record(found, A, record))
        words_add(&found->how, "byte %lld: %02x vs %02x", bytes.first, bytes.values[A],
                  bytes.values[B]);
    return true;
}

static bool sort_rest(struct walk *walk, struct sorter *sorter)
{
    while (walk->record.at)
        if (!sorter_add(sorter,
                        (struct item){walk->record.key, sizeof walk->record, &walk->record}) ||
            !skip(walk))
            return false;
    return sorter_sort(sorter);
}

static bool next_sorted(struct sorter *sorter, struct record *record)
{
    struct item item;
    if (!sorter_next(sorter, &item))
        return false;
    *record = item.data ? *(const struct record *)item.data : (struct record){0};
    return true;
}

static bool go_to(const struct input *in, int task, struct record record)
{
    return sion_seek(in->sid, task, SION_ABSOLUTE_POS, record.at) ||
           tool_fail("cannot read task %d of %s", task, in->path);
}

static bool compare_pair(const struct diff *diff, int task, struct record a, struct record b,
                         struct unequal_records *found)
{
    if (a.length != b.length && count_record(found, A, a))
        words_add(&found->how, "%" PRId64 " bytes vs %" PRId64, a.length, b.length);
    return a.length != b.length || !a.length ||
           (go_to(&diff->in[A], task, a) && go_to(&diff->in[B], task, b) &&
            compare_values(diff, task, a, found));
}

static bool compare_sorted(const struct diff *diff, int task, struct sorter sorted[SIDES],
                           struct unequal_records *found)
{
    struct record next[SIDES], *a = &next[A], *b = &next[B];
    bool ok = next_sorted(&sorted[A], a) && next_sorted(&sorted[B], b);
    while (ok && (a->at || b->at)) {
        if (a->at && b->at && a->key == b->key) {
            ok = compare_pair(diff, task, *a, *b, found) && next_sorted(&sorted[A], a) &&
                 next_sorted(&sorted[B], b);
            continue;
        }
        enum side side = !b->at || (a->at && a->key < b->key) ? A : B;
        if (count_record(found, side, next[side]))
            words_add(&found->how, "only in %s", diff->in[side].path);
        ok = next_sorted(&sorted[side], &next[side]);
    }
    return ok;
}

static bool report_records(struct diff *diff, int task, const struct unequal_records *found)
{
    struct walk walk;
    sion_int64 number = 0;
    bool ok = start_walk(&walk, &diff->in[found->side], task);
    for (; ok && walk.record.at && walk.record.at < found->first.at; ok = skip(&walk))
        number += walk.record.key == found->first.key;
    if (ok)
        diff_report(diff, "task %d: %lld %s; first at key %" PRIu64 ", record %lld: %s", task,
                    found->count, found->count == 1 ? "record differs" : "records differ",
                    found->first.key, number, found->how.text);
    return ok;
}

/* Records are sorted only from where the two streams stop having the same keys and lengths. */
static bool compare_keys(struct diff *diff, int task)
{
    struct walk a, b;
    struct unequal_records found = {0};
    struct sorter rest[SIDES] = {0};
    bool ok = start_walk(&a, &diff->in[A], task) && start_walk(&b, &diff->in[B], task);
    while (ok && a.record.at && b.record.at && a.record.key == b.record.key &&
           a.record.length == b.record.length)
        ok = compare_values(diff, task, a.record, &found) && step(&a) && step(&b);
    ok = ok && sort_rest(&a, &rest[A]) && sort_rest(&b, &rest[B]) &&
         compare_sorted(diff, task, rest, &found);
    sorter_free(&rest[A]);
    sorter_free(&rest[B]);
    return ok && (!found.count || report_records(diff, task, &found));
}

bool compare_streams(struct diff *diff)
{
    const struct input *in = diff->in;
    bool ok = true;
    progress_start(input_total(&in[A]) + input_total(&in[B]));
    for (int task = 0; ok && (task < in[A].ntasks || task < in[B].ntasks); task++)
        ok = compare_plain(diff, task) && compare_keys(diff, task);
    return ok;
}
