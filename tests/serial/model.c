/* Seeded random operations, done both to a container and to a model of it in memory. */
#include "fixture.h"

enum { TASKS = 3, MAX_CHUNKS = 512, MAX_CAPACITY = 3 << 19 };

struct stream {
    unsigned char *chunks[MAX_CHUNKS];
    sion_int64 fills[MAX_CHUNKS];
    int count, chunk;
    sion_int64 offset;
};

static struct stream streams[TASKS], *current;
static sion_int64 capacity;
static bool continuous, uses_raw_io;
static int sid;
static unsigned char noise[4 * MAX_CAPACITY], buffer[2 * MAX_CAPACITY];
static unsigned short generator[3];

/* From 0 to `limit`. Faults gather at both ends, so those come up more often. */
static sion_int64 pick(sion_int64 limit)
{
    long draw = nrand48(generator);
    sion_int64 near = nrand48(generator) % (draw % 2 && limit > 2 ? 3 : limit + 1);
    return draw % 4 < 2 ? near : limit - near;
}

static int one_of(int count)
{
    return (int)(nrand48(generator) % count);
}

static const unsigned char *random_data(void)
{
    return noise + one_of(MAX_CAPACITY);
}

static sion_int64 smaller(sion_int64 a, sion_int64 b)
{
    return a < b ? a : b;
}

static sion_int64 bytes_before(int chunk)
{
    sion_int64 sum = 0;
    for (int i = 0; i < chunk; i++)
        sum += current->fills[i];
    return sum;
}

static sion_int64 unread(void)
{
    return current->fills[current->chunk] - current->offset;
}

static void place(int chunk, sion_int64 offset)
{
    current->chunk = chunk;
    current->offset = offset;
}

/* The descriptor, which beneath a FILE * may be used after a flush. */
static int descriptor(void)
{
    if (way == WITH_DESCRIPTOR)
        return sion_get_fd(sid);
    FILE *fp = sion_get_fp(sid);
    REQUIRE(fp && fflush(fp) == 0);
    return fileno(fp);
}

/* Writing */

static void add_chunk(void)
{
    REQUIRE(current->count < MAX_CHUNKS);
    place(current->count++, 0);
    current->chunks[current->chunk] = calloc(1, (size_t)capacity);
    REQUIRE(current->chunks[current->chunk]);
}

static void make_room(sion_int64 size)
{
    if (current->offset + size > capacity)
        add_chunk();
}

static void advance(sion_int64 distance)
{
    current->offset += distance;
    if (current->offset > current->fills[current->chunk])
        current->fills[current->chunk] = current->offset;
}

static void store(const unsigned char *data, sion_int64 size)
{
    memcpy(current->chunks[current->chunk] + current->offset, data, (size_t)size);
    advance(size);
}

static void write_through_library(void)
{
    const unsigned char *data = random_data();
    sion_int64 size = pick(continuous ? 2 * capacity : capacity) >> 3 * one_of(3);
    REQUIRE_EQ(sion_fwrite(data, 1, (size_t)size, sid), size);
    for (sion_int64 piece; size > 0; data += piece, size -= piece) {
        make_room(continuous ? 1 : size);
        piece = smaller(size, capacity - current->offset);
        store(data, piece);
    }
}

static void reserve(void)
{
    sion_int64 size = pick(capacity);
    REQUIRE(sion_ensure_free_space(sid, size));
    make_room(size);
}

static void resume_a_stream(void)
{
    int task = one_of(TASKS);
    REQUIRE(choose(sid, task));
    current = &streams[task];
}

static void flush(void)
{
    REQUIRE(sion_flush(sid));
}

static void check_writer(void)
{
    REQUIRE_EQ(sion_get_bytes_written(sid), bytes_before(current->count));
    REQUIRE_EQ(sion_bytes_avail_in_chunk(sid), capacity - current->offset);
    REQUIRE(cursor_is(sid, current->chunk, current->offset));
}

static void check_position(void)
{
    sion_int64 position = sion_get_position(sid);
    REQUIRE_EQ(raw_position(sid), position);
}

static void write_raw(void)
{
    const unsigned char *data = random_data();
    sion_int64 size = pick(capacity - current->offset);
    REQUIRE(one_of(3) ? raw_write(sid, data, (size_t)size)
                      : write(descriptor(), data, (size_t)size) == size);
    store(data, size);
}

/* Goes back to any byte of the chunk, and may stay there. */
static void patch(void)
{
    if (current->offset == 0)
        return;
    const unsigned char *data = random_data();
    sion_int64 back = pick(current->offset), size = pick(back);
    sion_int64 forward = one_of(4) ? back - size : 0;
    REQUIRE(raw_patch(sid, back, data, (size_t)size, forward));
    advance(-back);
    store(data, size);
    advance(forward);
}

/* Reading */

static bool enter_next_chunk(void)
{
    bool moves = unread() == 0 && current->chunk + 1 < current->count;
    if (moves)
        place(current->chunk + 1, 0);
    return moves;
}

static void compare(const unsigned char *data, sion_int64 size)
{
    REQUIRE(memcmp(data, current->chunks[current->chunk] + current->offset, (size_t)size) == 0);
    current->offset += size;
}

static void read_through_library(void)
{
    sion_int64 left = bytes_before(current->count) - bytes_before(current->chunk) - current->offset;
    sion_int64 size = smaller(pick(2 * capacity) >> 3 * one_of(3), left);
    REQUIRE_EQ(sion_fread(buffer, 1, (size_t)size, sid), size);
    for (sion_int64 done = 0, piece; done < size; done += piece) {
        enter_next_chunk();
        piece = smaller(size - done, unread());
        compare(buffer + done, piece);
    }
}

static void ask_for_the_end(void)
{
    bool more = enter_next_chunk() || unread() > 0;
    REQUIRE_EQ(sion_feof(sid), !more);
}

static void resume_reading(void)
{
    const struct stream *previous = current;
    resume_a_stream();
    if (current != previous)
        enter_next_chunk();
}

static void seek_to_a_chunk(void)
{
    int task = one_of(TASKS);
    current = &streams[task];
    current->chunk = one_of(current->count);
    current->offset = pick(current->fills[current->chunk]);
    REQUIRE(sion_seek(sid, task, current->chunk, current->offset));
}

static void seek_to_a_byte(void)
{
    sion_int64 length = bytes_before(current->count), target = pick(length);
    bool from_end = one_of(2);
    REQUIRE(sion_seek(sid, SION_CURRENT_RANK, from_end ? SION_END_POS : SION_ABSOLUTE_POS,
                      from_end ? target - length : target));
    place(0, target);
    while (unread() < 0)
        place(current->chunk + 1, -unread());
    if (from_end)
        enter_next_chunk();
}

static void check_reader(void)
{
    REQUIRE_EQ(sion_get_bytes_read(sid), bytes_before(current->chunk) + current->offset);
    REQUIRE_EQ(sion_bytes_avail_in_chunk(sid), unread());
    REQUIRE(cursor_is(sid, current->chunk, current->offset));
}

static void read_raw(void)
{
    sion_int64 size = pick(unread());
    REQUIRE(one_of(3) ? raw_read(sid, buffer, (size_t)size)
                      : read(descriptor(), buffer, (size_t)size) == size);
    compare(buffer, size);
}

static void move_raw(void)
{
    sion_int64 target = pick(current->fills[current->chunk]);
    REQUIRE(raw_move(sid, target - current->offset));
    current->offset = target;
}

/* Each list ends with its raw operations. */
enum { OPERATIONS = 10, RAW_OPERATIONS = 3 };
static void (*const writing[OPERATIONS])(void) = {write_through_library,
                                                  write_through_library,
                                                  write_through_library,
                                                  reserve,
                                                  resume_a_stream,
                                                  flush,
                                                  check_writer,
                                                  write_raw,
                                                  patch,
                                                  check_position};
static void (*const reading[OPERATIONS])(void) = {
    read_through_library, read_through_library, ask_for_the_end, resume_reading, seek_to_a_chunk,
    seek_to_a_byte,       check_reader,         read_raw,        move_raw,       check_position};

static void operate(void (*const operations[])(void), int seed, int steps)
{
    current = streams;
    for (int step = 0; step < steps; step++) {
        int choice = one_of(uses_raw_io ? OPERATIONS : OPERATIONS - RAW_OPERATIONS);
        at_case("seed %d, %s step %d, operation %d", seed,
                operations == writing ? "writing" : "reading", step, choice);
        operations[choice]();
    }
}

static void compare_all_and_forget(void)
{
    for (int task = 0; task < TASKS; task++) {
        current = &streams[task];
        REQUIRE(sion_seek(sid, task, 0, 0) && fills_are(sid, current->count, current->fills));
        for (int chunk = 0; chunk < current->count; chunk++) {
            place(chunk, 0);
            sion_int64 size = unread();
            REQUIRE((sion_int64)sion_fread(buffer, 1, (size_t)size, sid) == size);
            compare(buffer, size);
            free(current->chunks[chunk]);
        }
    }
}

static void run_seed(int seed, sion_int64 max_capacity, int steps)
{
    static const char *const modes[] = {
        "w",       "w,continuous", "w,checksum",         "w,nochecksum",
        "w,async", "w,async=4K",   "w,checksum,async=4K"};
    memcpy(generator, (unsigned short[]){0x330e, (unsigned short)seed, 1}, sizeof generator);
    capacity = BLOCK * (sion_int64)(1 + one_of((int)(max_capacity / BLOCK)));
    continuous = seed % COUNT(modes) == 1;
    uses_raw_io = seed % 3 != 0;
    memset(streams, 0, sizeof streams);
    for (current = streams; current < streams + TASKS; current++)
        add_chunk();

    sid = create(modes[seed % COUNT(modes)], TASKS, 1 + one_of(TASKS), capacity);
    operate(writing, seed, steps);
    finish(sid);
    sid = open_test_file();
    for (current = streams; current < streams + TASKS; current++)
        place(0, 0);
    operate(reading, seed, steps);
    at_case("seed %d, reading everything", seed);
    compare_all_and_forget();
    finish(sid);
}

static void run_seeds(int count, sion_int64 max_capacity, int steps)
{
    memset(generator, 0, sizeof generator);
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (unsigned char)one_of(256);
    for (int seed = 0; seed < count; seed++)
        run_seed(seed, max_capacity, steps);
}

static void small_chunks_agree_with_the_model(void)
{
    run_seeds(150, 512, 200);
}

static void chunks_larger_than_buffers_agree_with_the_model(void)
{
    run_seeds(12, MAX_CAPACITY, 60);
}

RUN_TESTS_EVERY_WAY(TEST(small_chunks_agree_with_the_model),
                    TEST(chunks_larger_than_buffers_agree_with_the_model))
