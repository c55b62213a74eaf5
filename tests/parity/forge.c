/* This uses the library's insides, whose names clash with those of the frame. */
#include "forge.h"

#include <unistd.h>

#include "../support/check.h"
#include "container/store.h"
#include "fileset/instances.h"

bool forge(const char *path, int stream, int64_t at, int value)
{
    struct part part = {0};
    struct index index = {0};
    REQUIRE(!load_closed(&part, path, &index, true));
    part_free(&part);
    struct slot *slot = &index.slots[stream];
    int64_t length = contents_length(&slot->contents);
    char *bytes = NULL;
    if (at < length) {
        REQUIRE(!ALLOCATE(bytes, length) && !truncate(path, index.header.table_at));
        REQUIRE(!part_prepare(&part, path, READ_WRITE) && !part_reopen(&part) &&
                !part_read(&part, bytes, length, slot->start));
        bytes[at] = (char)value;
        contents_free(&slot->contents);
        REQUIRE(!contents_add_chunk(&slot->contents, 0) &&
                !contents_add_bytes(&slot->contents, bytes, value == CUT ? at : length));
        REQUIRE(!part_write(&part, bytes, length, slot->start) &&
                !store_tables(&part, &index, NULL, false) && !part_close(&part));
        part_free(&part);
    }
    index_free(&index);
    free(bytes);
    return at < length;
}
