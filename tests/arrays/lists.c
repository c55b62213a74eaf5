/* Small additions to a list are stored together, and a reader still sees each call. */
#include "array/lists.h"
#include "format/codec.h"
#include "grid.h"
#include "sion_series.h"

enum { CALLS = 3000, MOST_NAMES = MOST_WAITING_LISTS + 6, LARGE = SMALL_ADDITION / 4 + 1 };

struct plan {
    int names;
    struct {
        int name, count;
    } calls[CALLS];
};

static int open_writer(const char *words)
{
    at_case("%s", words);
    sion_int64 *sizes = &(sion_int64){10000};
    return sion_open("f", path_of("keyval,%s", words).text, &(int){1}, &(int){1}, &sizes,
                     &(sion_int32){BLOCK}, &(int *){&(int){0}}, NULL);
}

/* Element i of every list is i. */
static bool add(int sid, int name, sion_int64 *length, int count)
{
    int32_t values[LARGE];
    for (int i = 0; i < count; i++)
        values[i] = (int32_t)(*length)++;
    return sion_list_write(sid, path_of("l%d", name).text, SION_TYPE_INT32, count, values);
}

static void write_plan(int sid, uint64_t seed, struct plan *plan)
{
    sion_int64 lengths[MOST_NAMES] = {0};
    plan->names = (int[]){1, 3, MOST_NAMES}[seed % 3];
    for (int i = 0; i < CALLS; i++) {
        int name = plan->calls[i].name = draw(&seed, plan->names);
        plan->calls[i].count =
            draw(&seed, 2000) ? 1 + draw(&seed, i % 2 ? 10 : 900) : draw(&seed, 2) * LARGE;
        CHECK(add(sid, name, &lengths[name], plan->calls[i].count));
        CHECK(draw(&seed, 2000) || sion_fwrite_key(&i, 7, sizeof i, 1, sid));
    }
}

static void check_list(int sid, const struct plan *plan, int number)
{
    struct path name = path_of("l%d", number);
    sion_int64 calls = 0, length = 0, wrong = 0;
    for (int i = 0; i < CALLS; i++) {
        sion_box box;
        int task = -1;
        if (plan->calls[i].name != number || !plan->calls[i].count)
            continue;
        wrong += !sion_box_inquire(sid, name.text, calls++, &box, &task) || task ||
                 box.start[0] != length || box.count[0] != plan->calls[i].count;
        length += plan->calls[i].count;
    }
    CHECK_EQ(sion_box_count(sid, name.text), calls);
    sion_box whole = {1, {length}, .count = {length}};
    int32_t *values = malloc(length * sizeof *values + 1);
    CHECK(sion_box_read(sid, name.text, SION_TYPE_INT32, &whole, values));
    for (sion_int64 i = 0; i < length; i++)
        wrong += values[i] != i;
    CHECK_EQ(wrong, 0);
    free(values);
}

static void check_plan(const char *path, const struct plan *plan)
{
    int sid = open_serially(path);
    for (int number = 0; number < plan->names; number++)
        check_list(sid, plan, number);
    CHECK(sion_close(sid));
}

SERIAL_TEST(every_call_comes_back_as_a_box)
{
    static struct plan plan;
    const char *lz4 = codec_check_built(LZ4) ? "" : "compress=lz4";
    error_forget();
    for (int seed = 0; seed < 6; seed++) {
        int sid = open_writer(path_of("bw,%s", seed < 3 ? "" : lz4).text);
        write_plan(sid, seed, &plan);
        CHECK(sion_close(sid));
        check_plan("f", &plan);

        int series = sion_series_open(".", seed % 2 ? "restart=no,background=64K" : "restart=no");
        write_plan(sid = sion_series_begin(series, 0), seed, &plan);
        CHECK(sion_series_end(series, sid) && sion_series_close(series));
        check_plan("step-0000000000.sion", &plan);
        CHECK(sion_remove("step-0000000000.sion"));
    }
}

SERIAL_TEST(the_sample_of_joined_calls_is_read)
{
    static const struct plan plan = {1, {{0, 1}, {0, 2}, {0, 3}}};
    check_plan(corpus_path("../samples/joined-1.sion").text, &plan);
}

SERIAL_TEST(small_additions_cost_little_room_and_a_flush_stores_them)
{
    sion_int64 length = 0;
    int sid = open_writer("bw");
    for (int i = 0; i < CALLS; i++)
        CHECK(add(sid, 0, &length, 10));
    CHECK(sion_flush(sid));
    int live = sion_open("f", "br,live", NULL, NULL, NULL, NULL, NULL, NULL);
    CHECK(sion_box_count(live, "l0") == CALLS && sion_close(live));
    CHECK(sion_get_bytes_written(sid) < length * 4 + CALLS * 5L && sion_close(sid));
}

SERIAL_TEST(additions_of_two_types_spoil_their_list_alone)
{
    int sid = open_writer("bw");
    CHECK(add(sid, 0, &(sion_int64){0}, 1) && add(sid, 1, &(sion_int64){0}, 1));
    CHECK(sion_list_write(sid, "l0", SION_TYPE_UINT32, 1, &(uint32_t){0}) && sion_close(sid));
    sid = open_serially("f");
    CHECK_FAILS(sion_box_count(sid, "l0"), -1, DAMAGED, "disagree on its type");
    CHECK(sion_box_count(sid, "l1") == 1 && sion_close(sid));
}

SERIAL_TEST(the_counts_of_the_calls_are_neither_cut_off_nor_trusted)
{
    sion_int64 length = 0;
    int sid = open_writer("ba,nochecksum");
    CHECK(add(sid, 0, &length, 2) && add(sid, 0, &length, 3));
    sion_int64 end = sion_get_bytes_written(sid);
    for (sion_int64 cut = end - 1; cut > 0; cut--)
        CHECK_FAILS(sion_truncate(sid, cut), 0, USAGE, "within");
    CHECK(sion_close(sid));

    int64_t record = offset_in_file("f", &(uint64_t){CALLS_KEY}, sizeof(uint64_t));
    for (int64_t at = record + 16; at < record + 24; at++) {
        flip_bit("f", at);
        sid = open_serially("f");
        CHECK_FAILS(sion_box_inquire(sid, "l0", 1, NULL, NULL), 0, DAMAGED, "its calls");
        (void)sion_close(sid); /* it tells of the damage again */
        flip_bit("f", at);
    }
}

/* Short rows are copied in a way of their own for each range of sizes. */
SERIAL_TEST(rows_of_every_small_size_are_copied_exactly)
{
    enum { ROWS = 5, PITCH = 72, WIDEST = PITCH - 2 };
    char from[ROWS * PITCH], to[ROWS * PITCH];
    for (int i = 0; i < ROWS * PITCH; i++)
        from[i] = (char)(1 + i % 127);
    for (int width = 1; width <= WIDEST; width++) {
        sion_box box = {2, {ROWS, width}, {0}, {ROWS, width}, {ROWS, PITCH}, {0, 1}};
        int sid = open_writer("bw"), wrong = 0;
        CHECK(sion_box_write(sid, "u", SION_TYPE_INT8, &box, from) && sion_close(sid));
        memset(to, 0, sizeof to);
        sid = open_serially("f");
        CHECK(sion_box_read(sid, "u", SION_TYPE_INT8, &box, to) && sion_close(sid));
        for (int i = 0; i < ROWS * PITCH; i++)
            wrong += to[i] != (i % PITCH >= 1 && i % PITCH <= width ? from[i] : 0);
        CHECK_EQ(wrong, 0);
    }
}
