/* Fuzzes key-value records through the public calls, whose answers must be those of a plain walk
 * over the stream's bytes. */
#include "fuzz.h"

#include "sion_serial.h"

struct entry {
    uint64_t key;
    size_t length;
    const char *value;
};

static bool take_entry(struct reader *stream, struct entry *entry)
{
    if (!stream->left)
        return false;
    entry->key = take64(stream);
    entry->length = take64(stream);
    entry->value = view(stream, entry->length);
    return !stream->failed;
}

static bool is_well_formed(struct reader stream)
{
    for (struct entry entry; take_entry(&stream, &entry);)
        continue;
    return !stream.failed;
}

/* The cursor of the entry's key stands `from` bytes into it. */
static void check_value(int sid, const struct entry *entry, size_t from)
{
    char *value;
    size_t size = entry->length - from;
    REQUIRE(!ALLOCATE(value, size));
    REQUIRE(sion_fread_key(value, entry->key, 1, size + 1, sid) == size);
    REQUIRE(!memcmp(value, entry->value + from, size));
    free(value);
}

static void check_key(int sid, struct reader stream, uint64_t key)
{
    int records = 0;
    sion_int64 total = 0;
    for (struct entry entry; take_entry(&stream, &entry);) {
        if (entry.key != key)
            continue;
        REQUIRE(sion_seek_key(sid, key, records++, 0));
        check_value(sid, &entry, 0);
        total += (sion_int64)entry.length;
        if (entry.length) {
            REQUIRE(sion_seek_key(sid, key, SION_ABSOLUTE_POS, total - 1));
            check_value(sid, &entry, entry.length - 1);
        }
    }
    sion_key_stat_t stat;
    REQUIRE(records && sion_key_get_stat(sid, key, &stat));
    REQUIRE(stat.num_blocks == records && stat.total_size == total);
    REQUIRE(!sion_seek_key(sid, key, records, 0));
    REQUIRE(!sion_seek_key(sid, key, SION_ABSOLUTE_POS, total));
}

static void check_records(int sid, struct reader stream)
{
    struct reader rest = stream;
    uint64_t key;
    size_t length;
    for (struct entry entry; take_entry(&rest, &entry);) {
        REQUIRE(sion_fread_key_iterator_next(sid, &key, &length));
        REQUIRE(key == entry.key && length == entry.length);
        check_value(sid, &entry, 0);
    }
    REQUIRE(!sion_fread_key_iterator_next(sid, &key, &length));
    while (sion_key_list_iterator_next(sid, &key))
        check_key(sid, stream, key);
}

static bool check_task(int sid, const struct index *index, int task, const char *bytes)
{
    const struct slot *slot = &index->slots[task];
    struct buffer joined = {0};
    for (int chunk = 0; chunk < slot->contents.chunks; chunk++)
        if (slot->contents.fills[chunk])
            put(&joined, bytes + chunk_start(index, slot, chunk), slot->contents.fills[chunk]);
    struct reader stream = {joined.data, joined.size, metadata_is_big_endian(&index->header),
                            false};
    REQUIRE(sion_seek(sid, task, SION_CURRENT_BLOCK, SION_CURRENT_POS));
    bool sound = is_well_formed(stream);
    REQUIRE(sion_key_full_scan(sid) == sound);
    if (sound)
        check_records(sid, stream);
    buffer_free(&joined);
    return sound;
}

void fuzz(char *bytes, int64_t size)
{
    struct source source = memory_source(bytes, size);
    struct index index = {0};
    drop_trailer(bytes, size);
    if (accepted(decode_index(&source, &index, true)) && header_is_keyval(&index.header)) {
        index.header.files = 1; /* the others of a set are not there */
        index.header.number = 0;
        struct buffer header = {0};
        encode_header(&header, &index);
        REQUIRE(!header.failed);
        memcpy(bytes, header.data, header.size);
        buffer_free(&header);

        int sid = open_bytes(bytes, size);
        REQUIRE(sid >= 0);
        bool sound = true;
        for (int task = 0; task < index.header.slots; task++)
            sound &= check_task(sid, &index, task, bytes);
        REQUIRE(sion_close(sid) == sound);
    }
    index_free(&index);
}
