/* The framing of key-value records. Each length is checked against what is left of the stream. */
#include "records.h"

#include "copy.h"
#include "progress.h"
#include "tool.h"

/* Below this, reading a value costs less than seeking past it. */
enum { WORTH_A_SEEK = 256 * 1024 };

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
