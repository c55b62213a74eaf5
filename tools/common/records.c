/* The framing of key-value records. Each length is checked against what is left of the stream. */
#include "records.h"

#include "copy.h"
#include "progress.h"
#include "tool.h"

/* Below this, reading a value costs less than seeking past it. */
enum { WORTH_A_SEEK = 256 * 1024 };

/* Heads are in the byte order of their physical file's header, whatever that of the data is. */
static bool heads_need_swap(const struct input *in)
{
    bool several = sion_get_file_info(in->sid, 1);
    int file = several ? sion_get_filenumber(in->sid) : 0;
    return sion_get_file_info(in->sid, file)->big_endian != sion_get_endianness();
}

static bool damaged(const struct input *in, int task, sion_int64 position)
{
    return tool_fail("task %d of %s is damaged: the record at byte %lld does not fit the stream",
                     task, in->path, position);
}

bool records_visit(const struct input *in, int task, record_visitor *visit, void *context)
{
    if (!input_seek(in, task, 0))
        return false;
    bool swap = heads_need_swap(in);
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

static bool drop(struct sink *sink, const void *data, size_t size)
{
    (void)sink, (void)data, (void)size;
    return true;
}

bool records_skip_value(const struct input *in, int task, const struct record_head *head)
{
    return head->length < WORTH_A_SEEK ? copy_bytes(in, task, head->length, &(struct sink){drop})
                                       : input_skip(in, task, head->length);
}
