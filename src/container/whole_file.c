/* Going through all the data of a file. */
#include "container/whole_file.h"

#include "container/store.h"
#include "stream/stream.h"

int file_verify(struct part *part, const struct index *index)
{
    int err = part_reopen(part);
    struct channel channel = {.part = *part};
    for (int i = 0; !err && i < index->header.slots; i++) {
        struct stream stream = stream_of_slot(&channel, index, i);
        err = stream_verify(&stream, NULL, NULL);
    }
    free(channel.buffer);
    return first_error(err, part_close(part));
}

int file_copy(struct part *from, struct part *to, struct index *index, struct observer observer)
{
    struct extents extents = {0};
    bool takes_mark = index->header.format >= 5 || index->has_trailer;
    header_set_open(&index->header, takes_mark ? MARK_OPEN | index->stamp.identity : 0);
    int err = part_reopen(to);
    if (!err && !(err = store_header(to, index)) && !(err = part_reopen(from)) &&
        !(err = extents_add_file(&extents, index)))
        err = copy_extents(from, to, &extents, observer);
    part_expect(to, index->stamp.identity);
    extents_free(&extents);
    err = first_error(err, part_close(from));
    if (!err && !(err = file_verify(to, index)) && !(err = part_reopen(to)))
        err = store_tables(to, index, NULL, true);
    return first_error(err, part_close(to));
}
