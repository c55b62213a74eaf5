/* Compressed boxes: what they cost, and what a reader makes of forged ones. */
#include "../support/fault.h"
#include "api/tools.h"
#include "array/description.h"
#include "format/codec.h"
#include "grid.h"

enum { RUN = 256 << 10, RECORD_HEAD = 16 };

static const char *const modes[] = {"bw,keyval,compress=lz4", "bw,keyval,compress=zstd"};

static int open_writer(const char *mode)
{
    sion_int64 *sizes = &(sion_int64){1 << 20};
    return sion_open("f", mode, &(int){1}, &(int){1}, &sizes, &(sion_int32){BLOCK},
                     &(int *){&(int){0}}, NULL);
}

/* Each byte is one of so many values. With 256, nothing shrinks. */
static unsigned char *noise(int64_t size, int values)
{
    uint64_t seed = size;
    unsigned char *bytes = malloc(size);
    REQUIRE(bytes);
    for (int64_t i = 0; i < size; i++)
        bytes[i] = draw(&seed, values);
    return bytes;
}

static void write_list(const char *mode, int type, int64_t count, const void *data)
{
    int sid = open_writer(mode);
    CHECK(sion_list_write(sid, "a", type, count, data) && sion_close(sid));
}

static bool read_items(int sid, sion_int64 start, sion_int64 count, void *to)
{
    return sion_array_read(sid, "a", &start, NULL, &count, NULL, to);
}

/* Checks the whole list and random parts of it. Gives the bytes that it takes up. */
static int64_t check_list(int type, int64_t count, const unsigned char *data)
{
    int64_t size = element_size(type), written = 0, stored = 0;
    unsigned char *got = malloc(count * size);
    uint64_t seed = count;
    int sid = open_serially("f");
    REQUIRE(got);
    for (int i = 0; i < 8; i++) {
        int64_t start = i ? draw(&seed, count) : 0, items = i ? draw(&seed, count - start) : count;
        CHECK(read_items(sid, start, items, got) &&
              !memcmp(got, data + start * size, items * size));
    }
    CHECK(measure_array(sid, "a", &written, &stored) && sion_close(sid));
    CHECK_EQ(written, count * size);
    free(got);
    return stored;
}

SERIAL_TEST(lists_of_numbers_and_of_records_of_any_size_shrink_and_come_back)
{
    static const int types[] = {SION_TYPE_UINT8,       SION_TYPE_COMPLEX128,
                                SION_TYPE_RECORD(7),   SION_TYPE_RECORD(255),
                                SION_TYPE_RECORD(257), SION_TYPE_RECORD(RUN + 5)};
    unsigned char *data = noise(3 * (int64_t)RUN, 2);
    for (int i = 0; i < COUNT(modes) * COUNT(types); i++) {
        int type = types[i / 2];
        int64_t count = (2 * RUN + 300) / element_size(type);
        at_case("%s, type %d", modes[i % 2], type);
        write_list(modes[i % 2], type, count, data);
        CHECK(check_list(type, count, data) < count * element_size(type));
    }
    free(data);
}

SERIAL_TEST(what_does_not_shrink_is_stored_as_it_is)
{
    static const int sizes[] = {1, 16, 17, 5000, RUN, RUN + 1, 3 * RUN};
    for (int i = 0; i < COUNT(modes) * COUNT(sizes); i++) {
        int size = sizes[i / 2];
        unsigned char *data = noise(size, 256);
        at_case("%s, %d bytes", modes[i % 2], size);
        write_list(modes[i % 2], SION_TYPE_UINT8, size, data);
        int64_t added = check_list(SION_TYPE_UINT8, size, data) - size;
        CHECK(size <= RUN ? added == 0 : added > 0 && added < 200);
        CHECK(size < RUN || offset_in_file("f", data, RUN) > 0);
        free(data);
    }
}

SERIAL_TEST(a_slice_costs_its_runs_from_the_open_on)
{
    enum { SIZE = 40 * RUN };
    unsigned char *data = noise(SIZE, 16), got[100];
    write_list(modes[1], SION_TYPE_UINT8, SIZE, data);
    int before = kib_read(), sid = open_serially("f");
    for (int64_t at = SIZE / 2; at < SIZE / 2 + RUN / 2; at += sizeof got)
        CHECK(read_items(sid, at, sizeof got, got) && !memcmp(got, data + at, sizeof got));
    CHECK(sion_close(sid));
    printf("  %d KiB read for a slice of a box of %d KiB\n", kib_read() - before, SIZE >> 10);
    CHECK(kib_read() - before < 2 * RUN >> 10);
    free(data);
}

/* A box of two runs, to be written record by record, so that all checksums are right. */
struct forgery {
    unsigned char frame[RUN + 1];
    int64_t size;
    uint64_t table[3];
};

static const struct description forged = {"a",
                                          1,
                                          .list = true,
                                          .compressed = true,
                                          .type = SION_TYPE_UINT8,
                                          .ndims = 1,
                                          .count = {2 * (int64_t)RUN}};
enum { DESCRIPTION_SIZE = 41 };

static void lay_out(struct forgery *it)
{
    for (int i = 0; i < 3; i++)
        it->table[i] =
            (2 - i) * (RECORD_HEAD + it->size) + RECORD_HEAD + DESCRIPTION_SIZE + RECORD_HEAD;
}

static void make_sound(struct forgery *it, enum codec codec, const unsigned char *run)
{
    it->size = codec_compress(codec, 1, run, RUN, it->frame);
    REQUIRE(it->size);
    lay_out(it);
}

/* Whether it can be read. If not, it must count as damaged. */
static bool reads_forgery(const struct forgery *it, unsigned char *got)
{
    struct buffer description = {0}, table = {0};
    description_put(&description, &forged);
    for (int i = 0; i < 3; i++)
        put64(&table, it->table[i]);
    int sid = open_writer("bw,keyval");
    for (int run = 0; run < 2; run++)
        CHECK(sion_fwrite_key(it->frame, FRAME_KEY, it->size, 1, sid));
    CHECK(sion_fwrite_key(description.data, DESCRIPTION_KEY, description.size, 1, sid));
    CHECK(sion_fwrite_key(table.data, DATA_KEY, table.size, 1, sid) && sion_close(sid));
    buffer_free(&description);
    buffer_free(&table);

    allow_messages();
    sid = open_serially("f");
    bool was_read = read_items(sid, 0, forged.count[0], got);
    CHECK(was_read || sion_last_cause() == SION_CAUSE_DAMAGED);
    sion_close(sid);
    return was_read;
}

static struct forgery forgery;
static unsigned char zeros[RUN], both_runs[2 * RUN];

SERIAL_TEST(a_table_that_misses_the_records_is_refused)
{
    static const int64_t errors[] = {1, -1, 16, -16, RUN, INT64_MAX, INT64_MIN};
    make_sound(&forgery, LZ4, zeros);
    CHECK(reads_forgery(&forgery, both_runs));
    for (int i = 0; i < 3 * COUNT(errors); i++) {
        at_case("entry %d off by %lld", i % 3, (long long)errors[i / 3]);
        lay_out(&forgery);
        forgery.table[i % 3] += errors[i / 3];
        CHECK(!reads_forgery(&forgery, both_runs));
    }

    /* Runs of the right length are taken as they are, so only their heads can tell. */
    forgery.size = RUN;
    lay_out(&forgery);
    CHECK(reads_forgery(&forgery, both_runs));
    for (int i = 0; i < 3; i++)
        forgery.table[i]--;
    CHECK(!reads_forgery(&forgery, both_runs));
}

SERIAL_TEST(a_frame_that_claims_other_sizes_is_refused)
{
    /* Blosc's header has the sizes of the run, of its blocks and of the frame at 4, 8 and 12. */
    static const uint32_t claims[] = {0, RUN + 1, 1 << 29, INT32_MAX, UINT32_MAX};
    for (int i = 0; i < 3 * COUNT(claims); i++) {
        int at = 4 + 4 * (i % 3);
        at_case("%u at byte %d", claims[i / 3], at);
        make_sound(&forgery, i % 2 ? LZ4 : ZSTD, zeros);
        for (int byte = 0; byte < 4; byte++)
            forgery.frame[at + byte] = claims[i / 3] >> 8 * byte;
        CHECK(!reads_forgery(&forgery, both_runs));
    }
    static const int sizes[] = {1, 15, 16, 20, RUN + 1};
    for (int i = 0; i < COUNT(sizes); i++) {
        at_case("a record of %d bytes", sizes[i]);
        make_sound(&forgery, LZ4, zeros);
        forgery.size = sizes[i];
        lay_out(&forgery);
        CHECK(!reads_forgery(&forgery, both_runs));
    }
    forgery.size = codec_compress(LZ4, 1, zeros, RUN - 1, forgery.frame);
    lay_out(&forgery);
    CHECK(!reads_forgery(&forgery, both_runs));
}

SERIAL_TEST(a_garbled_frame_stays_within_its_run)
{
    uint64_t seed = 1;
    int refused = 0;
    for (int i = 0; i < 200; i++) {
        make_sound(&forgery, i % 2 ? LZ4 : ZSTD, zeros);
        forgery.frame[draw(&seed, min64(forgery.size, 40))] ^= 1 + draw(&seed, 255);
        memset(both_runs + RUN, 1, RUN);
        refused += !codec_expand(forgery.frame, forgery.size, both_runs, RUN);
        CHECK(!memchr(both_runs + RUN, 0, RUN));
    }
    CHECK(refused > 100);
}

SERIAL_TEST(a_failed_write_never_leaves_a_closed_container_with_a_broken_box)
{
    sion_box box = share(300, 0, 1, 0);
    int32_t *data = room_for(box);
    allow_messages();
    for (int nth = 1, failed = 1; failed; nth++) {
        at_case("call %d", nth);
        int sid = open_writer(modes[0]);
        fault_arm(nth, EIO);
        sion_box_write(sid, "u", GRID_TYPE, &box, data);
        failed = fault_disarm() != NULL;
        CHECK(failed || nth > 1);
        bool written = write_grid(sid, "u", box);
        if (sion_close(sid)) {
            sid = open_serially("f");
            CHECK(written && reads_grid(sion_box_read, sid, "u", box) && sion_close(sid));
        } else {
            CHECK(failed);
        }
    }
    free(data);
}

SERIAL_TEST(the_compressed_sample_stays_readable)
{
    int sid = open_serially(corpus_path("../samples/compressed-1.sion").text);
    CHECK(reads_grid(sion_box_read, sid, "lz4", share(300, 0, 1, 0)));
    CHECK(reads_grid(sion_box_read, sid, "zstd", share(300, 0, 1, 0)));
    CHECK(reads_grid(sion_box_read, sid, "plain", share(4, 0, 1, 0)) && sion_close(sid));
}
