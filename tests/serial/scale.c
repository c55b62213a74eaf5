/* Large sizes and large counts. Work that grew with the square of a count would not finish. */
#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>

#include "fixture.h"

enum { MANY = 100000, MIB = 1 << 20 };
static const int64_t GIB = 1 << 30;

/* `count` views of one small file side by side: a huge buffer that takes little memory. */
static char *map_repeatedly(size_t window, size_t count)
{
    int fd = open("window", O_RDWR | O_CREAT, 0600);
    char *area = mmap(NULL, window * count, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(fd >= 0 && ftruncate(fd, (off_t)window) == 0 && area != MAP_FAILED);
    for (size_t i = 0; i < count; i++)
        REQUIRE(mmap(area + i * window, window, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd,
                     0) != MAP_FAILED);
    REQUIRE(close(fd) == 0);
    return area;
}

static void one_transfer_may_exceed_two_gibibytes(void)
{
    const size_t window = (size_t)3 * MIB, count = 683, size = window * count;
    char *data = map_repeatedly(window, count);
    payload_fill(data, 0, 0, window);
    int sid = create("w,keyval", 1, 1, 3 * GIB);
    CHECK_EQ(sion_fwrite_key(data, 1, 1, size, sid), size);
    finish(sid);
    memset(data, 0, window);
    sid = open_test_file();
    CHECK_EQ(sion_fread_key(data, 1, 1, size, sid), size);
    CHECK(payload_matches(data, 0, 0, window));
    memset(data, 0, window);
    CHECK(sion_seek(sid, 0, 0, 16) && sion_fread(data, 1, size, sid) == size);
    CHECK(payload_matches(data, 0, 0, window));
    finish(sid);
    CHECK_EQ(munmap(data, size), 0);
}

static void offsets_may_exceed_four_gibibytes(void)
{
    for (way = 0; way < WAYS; way++) {
        int sid = create("w", 2, 1, 5 * GIB); /* the file is nearly all holes */
        CHECK(choose(sid, 1) && put(sid, 1, 0, 100) && sion_ensure_free_space(sid, 5 * GIB));
        CHECK_EQ(sion_get_position(sid), 1152 + 15 * GIB);
        CHECK(raw_put(sid, 1, 100, 100) && choose(sid, 0));
        CHECK(raw_move(sid, 4 * GIB) && put(sid, 0, 0, 100));
        finish(sid);
        CHECK(holds_payload(NAME, 1, 200));
        sid = open_test_file();
        CHECK(sion_seek(sid, 0, SION_ABSOLUTE_POS, 4 * GIB) && get(sid, 0, 0, 100));
        CHECK_EQ(sion_get_bytes_read(sid), 4 * GIB + 100);
        finish(sid);
    }
    way = LIBRARY_ONLY;
}

static void container_holds_a_hundred_thousand_streams(void)
{
    int sid = create("w", MANY, 3, BLOCK);
    for (int task = 0; task < MANY; task++)
        REQUIRE(choose(sid, task) && put(sid, task, 0, 10));
    finish(sid);
    sid = open_test_file();
    for (int task = MANY - 1; task >= 0; task--)
        REQUIRE(choose(sid, task) && get(sid, task, 0, 10) && sion_feof(sid));
    finish(sid);
}

static void stream_holds_a_hundred_thousand_chunks(void)
{
    const int64_t record = 40;
    int sid = create("w", 2, 1, BLOCK);
    for (int chunk = 0; chunk < MANY; chunk++)
        REQUIRE(sion_get_bytes_written(sid) == chunk * record && put(sid, 0, chunk * record, 40));
    CHECK(cursor_is(sid, MANY - 1, record));
    finish(sid);
    sid = open_test_file();
    for (int64_t i = 0; i < MANY; i++) {
        int64_t from = i * 7919 % MANY * record;
        REQUIRE(sion_seek(sid, 0, SION_ABSOLUTE_POS, from) && sion_get_bytes_read(sid) == from);
        REQUIRE(get(sid, 0, from, 40));
    }
    finish(sid);
}

/* The index takes its room by the first records, which here promise too few. */
static void short_records_may_follow_many_long_ones(void)
{
    static char value[200];
    int sid = create("w,keyval", 1, 1, MIB);
    for (int key = 0; key < MANY; key++) {
        *value = (char)key;
        REQUIRE(sion_fwrite_key(value, key, key < MANY / 5 ? sizeof value : 1, 1, sid) == 1);
    }
    finish(sid);
    sid = open_test_file();
    for (int key = 0; key < MANY; key++)
        REQUIRE(sion_fread_key(value, key, 1, 1, sid) == 1 && *value == (char)key);
    finish(sid);
}

static void stream_holds_a_million_records(void)
{
    /* Keys that differ only in their high bits, which a careless hash would pile up. */
    int sid = create("w,keyval", 1, 1, MIB);
    for (int i = 0; i < 10 * MANY; i++)
        REQUIRE(sion_fwrite_key(&i, (uint64_t)(i % MANY) << 40, sizeof i, 1, sid) == 1);
    finish(sid);
    sid = open_test_file();
    for (int i = MANY - 1; i >= 0; i--) {
        uint64_t key = (uint64_t)i << 40;
        int value;
        REQUIRE(sion_seek_key(sid, key, i % 10, 0));
        REQUIRE(sion_fread_key(&value, key, sizeof value, 1, sid) && value == i % 10 * MANY + i);
    }
    int records = 0;
    while (sion_fread_key_iterator_next(sid, &(uint64_t){0}, &(size_t){0}))
        records++;
    CHECK_EQ(records, 10 * MANY);
    finish(sid);
}

/* malloc keeps a few freed blocks of each small size in a cache, and counts them as in use. With
 * that cache full they are the same in every measurement. */
static void fill_cache_of_malloc(void)
{
    enum { STEP = 16, LARGEST_CACHED = 1032, MORE_THAN_CACHED = 64 };
    for (size_t size = 8; size <= LARGEST_CACHED; size += STEP) {
        void *volatile blocks[MORE_THAN_CACHED];
        for (int i = 0; i < MORE_THAN_CACHED; i++)
            blocks[i] = malloc(size);
        for (int i = 0; i < MORE_THAN_CACHED; i++)
            free(blocks[i]);
    }
}

/* Stays 0 under the address sanitizer, which has its own check for leaks. */
static int64_t memory_in_use(void)
{
    fill_cache_of_malloc();
    struct mallinfo2 heap = mallinfo2();
    return (int64_t)(heap.uordblks + heap.hblkhd);
}

static void streams_share_the_buffer_of_their_file(void)
{
    int64_t before = memory_in_use();
    int sid = create("w", 100, 1, MIB);
    for (int task = 0; task < 100; task++)
        CHECK(choose(sid, task) && put(sid, task, 0, 50000));
    CHECK(memory_in_use() - before < MIB + 100 * 1024);
    finish(sid);
}

static void thousands_of_opens_leak_nothing(void)
{
    int64_t before = 0;
    copy_from_corpus("posix.sion", "incomplete");
    for (int round = 0; round < 1000; round++) {
        if (round == 100) /* by now all tables have their final size */
            before = memory_in_use();
        way = round % WAYS;
        int sid = create("w,keyval", 2, 2, BLOCK);
        CHECK(put_key(sid, 1, 0, 0, 100) && sion_close(sid));
        sid = open_test_file();
        CHECK(get_key(sid, 1, 0, 0, 100) && sion_close(sid));
        CHECK_REFUSED(try_open("incomplete", "r"), -1);
        CHECK_REFUSED(try_open_rank(NAME, 2), -1);
        CHECK_REFUSED(try_create("absent/" NAME, "w", 2, 2, BLOCK), -1);
        CHECK(unlink(NAME) == 0 && unlink(SECOND_FILE) == 0);
    }
    /* The smallest block takes 32 bytes, so one lost in every tenth round is too much. */
    int64_t growth = memory_in_use() - before;
    at_case("%lld bytes more", (long long)growth);
    CHECK(growth < 2048);
    way = LIBRARY_ONLY;
}

RUN_TESTS(TEST(one_transfer_may_exceed_two_gibibytes), TEST(offsets_may_exceed_four_gibibytes),
          TEST(container_holds_a_hundred_thousand_streams),
          TEST(stream_holds_a_hundred_thousand_chunks), TEST(stream_holds_a_million_records),
          TEST(short_records_may_follow_many_long_ones),
          TEST(streams_share_the_buffer_of_their_file), TEST(thousands_of_opens_leak_nothing))
