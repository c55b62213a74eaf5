/* Fuzzes the first two streams of a parity file, a group and a saved index. No checksum guards them
 * here, as none would stop a forgery. */
#include "fuzz.h"

#include "redundancy/parity_file.h"

static void take_group(struct reader stream, int files, int layers)
{
    struct parity_group group;
    stream.left -= min64((int64_t)stream.left, LAYER_BYTES);
    if (!group_take(stream, files, layers, &group))
        return;
    int64_t largest = 0;
    for (int position = 0; position < group.size; position++) {
        REQUIRE(group.files[position] < files &&
                position_in(&group, group.files[position]) == position);
        largest = max64(largest, group.bytes[position]);
    }
    for (int position = 0; position < group.size; position++) {
        int64_t size = parity_size(&group, layers, layers - 1, position);
        REQUIRE(size >= 0 && size <= largest);
    }
}

static void take_index(struct reader stream)
{
    struct owned_file file = {.location.name = "fuzz"};
    if (accepted(saved_index_take(stream, &file)))
        check_sound_index(&file.index, INT64_MAX);
    index_free(&file.index);
}

static struct reader stream_in(const char *bytes, const struct slot *slot)
{
    return (struct reader){.next = bytes + slot->start, .left = contents_length(&slot->contents)};
}

void fuzz(char *bytes, int64_t size)
{
    struct source source = memory_source(bytes, size);
    struct index index = {0};
    if (accepted(decode_index(&source, &index, false)) && index.header.blocks == 1 &&
        index.header.slots == PARITY_FILE_STREAMS) {
        for (int layers = 1; layers <= 3; layers++)
            take_group(stream_in(bytes, &index.slots[GROUP_STREAM]), index.header.files, layers);
        take_index(stream_in(bytes, &index.slots[INDEX_STREAM]));
    }
    index_free(&index);
}
