/* Fuzzes the recovery of streams from progress records: it never fails, and what it finds lies in
 * the file. Each input is tried as it is, and again with its checksums made right. */
#include "fuzz.h"

#include "format/crc.h"
#include "format/progress.h"

enum { ENTRIES_AT = 12, ENTRIES_CRC_AT = 20, HEAD_CRC_AT = PROGRESS_HEAD - 4 };

struct record {
    char *file;
    int64_t file_size;
    struct row row;
    int64_t base;
};

/* Copies a range of the record, out of the file or into it. False if the file ends first. */
static bool copy(const struct record *record, int64_t offset, char *data, int64_t size, bool out)
{
    for (int64_t done = 0, step; done < size; done += step) {
        step = size - done;
        int64_t at = progress_locate(record->row, record->base, offset + done, &step);
        if (at < 0 || step > record->file_size - at)
            return false;
        memcpy(out ? data + done : record->file + at, out ? record->file + at : data + done, step);
    }
    return true;
}

static void store32(char *to, uint32_t value)
{
    value = ordered32(value, false);
    memcpy(to, &value, sizeof value);
}

static void correct_head(const struct record *record, int64_t offset, int64_t mark)
{
    char head[PROGRESS_HEAD], *entries;
    if (!copy(record, offset, head, sizeof head, true) || memcmp(head, "prog", 4) != 0)
        return;
    uint64_t count = take64(&(struct reader){.next = head + ENTRIES_AT, .left = 8});
    int64_t size = count < (uint64_t)record->file_size ? (int64_t)count * PROGRESS_ENTRY : 0;
    REQUIRE(!ALLOCATE(entries, size));
    if (copy(record, PROGRESS_HEADS, entries, size, true))
        store32(head + ENTRIES_CRC_AT, crc32c(0, entries, size));
    free(entries);

    uint64_t ties[] = {ordered64(mark, false), ordered64(record->row.start, false),
                       ordered64(record->base, false)};
    store32(head + HEAD_CRC_AT, crc32c(crc32c(0, ties, sizeof ties), head, HEAD_CRC_AT));
    REQUIRE(copy(record, offset, head, sizeof head, false));
}

static void recover(const struct source *source, const struct index *index, struct slot *slot)
{
    REQUIRE(accepted(progress_recover(source, index, slot)));
    check_sound_slot(index, slot, source->size);
    contents_free(&slot->contents);
}

void fuzz(char *bytes, int64_t size)
{
    struct source source = memory_source(bytes, size);
    struct index index = {0};
    int slots = accepted(decode_header(&source, &index)) ? index.header.slots : 0;
    for (int i = 0; i < slots; i++) {
        struct record record = {bytes, size, slot_row(&index, &index.slots[i]), 1};
        recover(&source, &index, &index.slots[i]);
        for (; record.row.capacity && record.base <= size / index.stride; record.base *= 2) {
            correct_head(&record, 0, index.header.flag2);
            correct_head(&record, PROGRESS_HEAD, index.header.flag2);
        }
        recover(&source, &index, &index.slots[i]);
    }
    index_free(&index);
}
