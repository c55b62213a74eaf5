/* A message has the number of its rows, the row that each is to become, and then the elements of
 * each column. Those of a ragged column come after their rows' offsets. Each part is padded to a
 * multiple of 8 bytes. */
#include "state/transit.h"

/* So many rows are stored from each column in turn, since columns often share their cache lines. */
enum { BLOCK = 512, ROWS_AHEAD = 16 };

static int64_t target_at(struct targets targets, int64_t i)
{
    return targets.rows ? targets.rows[i] : targets.first + i;
}

/* In a loop the size stays the same, so the branches cost less than a call. */
static inline void copy_row(char *to, const char *from, int64_t size)
{
    if (size > 32 || size < 4) {
        memcpy(to, from, size);
    } else if (size >= 16) {
        memcpy(to, from, 16);
        memcpy(to + size - 16, from + size - 16, 16);
    } else if (size >= 8) {
        memcpy(to, from, 8);
        memcpy(to + size - 8, from + size - 8, 8);
    } else {
        memcpy(to, from, 4);
        memcpy(to + size - 4, from + size - 4, 4);
    }
}

/* Storing. */

static void store_elements(struct transit *transit, char *to, int64_t count)
{
    const struct wanted_column *wanted = transit->wanted;
    if (is_conversion(&wanted->conversion))
        convert(&wanted->conversion, to, element_size(wanted->column.type), transit->next,
                transit->element, count);
    else
        copy_row(to, transit->next, count * transit->element);
    transit->next += count * transit->element;
}

static int store_ragged(struct transit *transit, struct targets targets)
{
    const struct column *column = &transit->wanted->column;
    for (int64_t i = 0; i < targets.count; i++, transit->next_starts++) {
        const sion_int64 *offset = column->offsets + target_at(targets, i);
        int64_t length = transit->next_starts[1] - transit->next_starts[0];
        if (offset[1] - offset[0] != length)
            return refuse("a row of column %.200s has %" PRId64 " elements, but its offsets leave "
                          "room for %lld",
                          column->name.text, length, offset[1] - offset[0]);
        if (length)
            store_elements(transit, column->data + *offset * element_size(column->type), length);
    }
    return 0;
}

static void store_fixed(struct transit *transit, struct targets targets)
{
    const struct column *column = &transit->wanted->column;
    char *data = column->data;
    const char *from = transit->next;
    int64_t size = transit->width * transit->element, stride = column->stride;
    if (is_conversion(&transit->wanted->conversion)) {
        for (int64_t i = 0; i < targets.count; i++)
            store_elements(transit, data + target_at(targets, i) * stride, transit->width);
        return;
    }
    transit->next += targets.count * size;
    if (!targets.rows) {
        for (int64_t i = 0; i < targets.count; i++)
            copy_row(data + (targets.first + i) * stride, from + i * size, size);
        return;
    }
    for (int64_t i = 0; i < targets.count; i++) {
        if (i + ROWS_AHEAD < targets.count)
            __builtin_prefetch(data + targets.rows[i + ROWS_AHEAD] * stride, 1);
        copy_row(data + targets.rows[i] * stride, from + i * size, size);
    }
}

int transits_store(const struct buffer *transits, struct targets targets)
{
    int err = 0;
    for (int64_t done = 0; done < targets.count; done += BLOCK) {
        struct targets block = {targets.rows ? targets.rows + done : NULL, targets.first + done,
                                min64(targets.count - done, BLOCK)};
        for_each_item (struct transit, transit, *transits) {
            if (err || !transit->wanted || !transit->next)
                continue;
            if (transit->width == RAGGED)
                err = store_ragged(transit, block);
            else
                store_fixed(transit, block);
        }
    }
    return err;
}

static const void *take_padded(struct reader *body, int64_t size)
{
    return view(body, round_up(size, 8));
}

int transits_store_message(const struct buffer *transits, const struct message *message)
{
    struct reader body = message_body(message);
    struct targets targets = {.count = take64(&body)};
    targets.rows = take_padded(&body, targets.count * (int64_t)sizeof *targets.rows);
    for_each_item (struct transit, transit, *transits) {
        int64_t elements = targets.count * transit->width;
        if (transit->width == RAGGED) {
            transit->next_starts = view(&body, (targets.count + 1) * sizeof(int64_t));
            elements = transit->next_starts[targets.count];
        }
        transit->next = take_padded(&body, elements * transit->element);
    }
    return transits_store(transits, targets);
}

/* Packing. */

static void *put_padded(struct buffer *body, int64_t size)
{
    char *room = buffer_extend(body, round_up(size, 8));
    if (room)
        memset(room + size, 0, round_up(size, 8) - size);
    return room;
}

static void pack_ragged(struct buffer *body, const struct transit *transit, struct picks picks)
{
    const int64_t *starts = transit->starts;
    int64_t *sent = buffer_extend(body, (picks.count + 1) * sizeof *sent), elements = 0;
    for (int64_t i = 0; sent && i <= picks.count; i++) {
        sent[i] = elements;
        const int64_t *start = i < picks.count ? starts + picks.moves[picks.order[i]].from : NULL;
        elements += start ? start[1] - start[0] : 0;
    }
    char *to = put_padded(body, elements * transit->element);
    for (int64_t i = 0; to && i < picks.count; i++) {
        const int64_t *start = starts + picks.moves[picks.order[i]].from;
        int64_t size = (start[1] - start[0]) * transit->element;
        copy_row(to, transit->loaded + (*start - starts[picks.row]) * transit->element, size);
        to += size;
    }
}

static void pack_fixed(struct buffer *body, const struct transit *transit, struct picks picks)
{
    const char *from = transit->loaded;
    int64_t size = transit->width * transit->element;
    char *to = put_padded(body, picks.count * size);
    for (int64_t i = 0; to && i < picks.count; i++)
        copy_row(to + i * size, from + (picks.moves[picks.order[i]].from - picks.row) * size, size);
}

void transits_pack(const struct buffer *transits, struct picks picks, struct buffer *body)
{
    put64(body, picks.count);
    uint32_t *rows = put_padded(body, picks.count * (int64_t)sizeof *rows);
    for (int64_t i = 0; rows && i < picks.count; i++)
        rows[i] = picks.moves[picks.order[i]].to;
    for_each_item (const struct transit, transit, *transits)
        (transit->width == RAGGED ? pack_ragged : pack_fixed)(body, transit, picks);
}
