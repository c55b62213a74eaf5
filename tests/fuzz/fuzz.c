/* The entry point of every fuzz target, and the promises that several of them check. */
#include "fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

#include "sion_serial.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *bytes;
    REQUIRE(!ALLOCATE(bytes, size));
    memcpy(bytes, data, size);
    fuzz(bytes, (int64_t)size);
    free(bytes);
    return 0;
}

static int64_t memory_size;

static int read_memory(const void *bytes, void *data, size_t size, int64_t at)
{
    REQUIRE(at >= 0 && at <= memory_size && size <= (size_t)(memory_size - at));
    memcpy(data, (const char *)bytes + at, size);
    return 0;
}

struct source memory_source(const char *bytes, int64_t size)
{
    memory_size = size;
    return (struct source){"input", size, read_memory, bytes};
}

bool accepted(int err)
{
    REQUIRE(error_pending()->code == err);
    REQUIRE(!err || (is_absent_or_unsound(err) && error_pending()->names_file));
    error_forget();
    return !err;
}

void check_sound_slot(const struct index *index, const struct slot *slot, int64_t file_size)
{
    const struct contents *contents = &slot->contents;
    int64_t next = 0, covered_to = 0, end = 0;
    REQUIRE(contents->chunks >= 1);
    for (int chunk = 0; chunk < contents->chunks; chunk++) {
        int64_t fill = contents->fills[chunk], start = chunk_start(index, slot, chunk);
        REQUIRE(fill >= 0 && fill <= slot_capacity(index, slot));
        REQUIRE(start >= header_size(index->header.slots) && start <= MAX_OFFSET);
        REQUIRE(!fill || start + fill <= file_size);
        end += fill;
        for (; next < contents->npieces && contents->pieces[next].at < end; next++) {
            const struct piece *piece = &contents->pieces[next];
            REQUIRE(piece->length >= 1 && piece->length <= MAX_PIECE);
            REQUIRE(piece->at >= covered_to && piece_end(piece) <= end);
            covered_to = piece_end(piece);
        }
    }
    REQUIRE(next == contents->npieces);
}

void check_sound_index(const struct index *index, int64_t file_size)
{
    for (int i = 0; i < index->header.slots; i++) {
        REQUIRE(index->slots[i].contents.chunks <= index->header.blocks);
        check_sound_slot(index, &index->slots[i], file_size);
    }
    REQUIRE(!index->mapping == !heads_a_set(&index->header));
    for (int task = 0; index->mapping && task < index->tasks; task++) {
        struct place place = index->mapping[task];
        REQUIRE(place.file >= 0 && place.file < index->header.files && place.slot >= 0);
        for (int other = 0; other < task; other++)
            REQUIRE(index->mapping[other].file != place.file ||
                    index->mapping[other].slot != place.slot);
    }
}

void drop_trailer(char *bytes, int64_t size)
{
    if (size >= FLAG2_AT + 8)
        memset(bytes + FLAG2_AT, 0, 8);
}

int open_bytes(const char *bytes, int64_t size)
{
    static int fd = -1;
    static char path[32];
    if (fd < 0) {
        fd = memfd_create("input", MFD_CLOEXEC);
        REQUIRE(fd >= 0 && snprintf(path, sizeof path, "/proc/self/fd/%d", fd) > 0);
    }
    REQUIRE(pwrite(fd, bytes, size, 0) == size && !ftruncate(fd, size));
    int tasks, files;
    sion_int32 fsblksize;
    return sion_open(path, "br", &tasks, &files, NULL, &fsblksize, NULL, NULL);
}
