/* The framing of key-value records. Each length is checked against what is left of the stream. */
#include "records.h"

#include "copy.h"
#include "progress.h"
#include "tool.h"

/* Below this, reading a value costs less than seeking past it. */
enum { WORTH_A_SEEK = 256 * 1024 };

/* Descriptions, data, attributes, the summary, its footer, and compressed runs. */
#define FIRST_ARRAY_KEY UINT64_C(0xFFFF53494F4E0001)
#define LAST_ARRAY_KEY UINT64_C(0xFFFF53494F4E0006)

static bool damaged(const struct input *in, int task, sion_int64 position)
{
    return tool_fail("task %d of %s is damaged: the record at byte %lld does not fit the stream",
                     task, in->path, position);
}

bool records_visit(const struct input *in, int task, record_visitor *visit, void *context)
{
    if (!input_seek(in, task, 0))
        return false;
    /* Heads are in the byte order of their file's header, whatever that of the data is. */
    bool swap = input_current_file(in)->big_endian != sion_get_endianness();
    sion_int64 end = input_length(in, task);

    for (sion_int64 position = 0; position < end;) {
        struct record_head head;
        sion_int64 room = end - position - (sion_int64)sizeof head;
        if (room < 0)
            return damaged(in, task, position);
        if (!input_read(in, task, &head, sizeof head))
            return false;
        sion_swap(&head, &head, sizeof head.key, 2, swap);
        if (head.length < 0 || head.length > room)
            return damaged(in, task, position);
        progress_advance(sizeof head);
        if (!visit(in, task, &head, context))
            return false;
        position += (sion_int64)sizeof head + head.length;
    }
    return true;
}

bool records_skip_value(const struct input *in, int task, const struct record_head *head)
{
    return head->length < WORTH_A_SEEK ? copy_nowhere(in, task, head->length)
                                       : input_skip(in, task, head->length);
}

bool record_holds_array(const struct record_head *head)
{
    return head->key >= FIRST_ARRAY_KEY && head->key <= LAST_ARRAY_KEY;
}

static bool note_array(const struct input *in, int task, const struct record_head *head,
                       void *found)
{
    *(bool *)found |= record_holds_array(head);
    return records_skip_value(in, task, head);
}

bool records_find_arrays(const struct input *in, bool *found)
{
    *found = false;
    for (int task = 0; in->keyval && !*found && task < in->ntasks; task++)
        if (!records_visit(in, task, note_array, found))
            return false;
    return true;
}

bool records_arrays_are_whole(const struct input *in)
{
    bool found = false;
    if (in->is_part && !records_find_arrays(in, &found))
        return false;
    return !found ||
           tool_fail("refusing to copy %s: it has only a part of each array and list", in->path);
}
