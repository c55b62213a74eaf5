/* Arrays through sion_open: errors, the stored form, and what a read touches. */
#include <errno.h>
#include <unistd.h>

#include "../support/corpus.h"
#include "../support/fault.h"
#include "history.h"
#include "model.h"

#define AT(...) ((const sion_int64[]){__VA_ARGS__})

SERIAL_TEST(mistakes_in_writing_store_nothing_and_those_in_reading_are_named)
{
    char data[16] = "abcdefghijklmno";
    int type = SION_TYPE_INT8, sid = open_streams("f", "bw,keyval=inline", 1, 1);
    CHECK_REFUSED_WITH(sion_array_write(sid, "a", type, 1, AT(4), AT(3), AT(2), data), 0, "f",
                       "fit");
    CHECK_REFUSED_WITH(sion_array_write(sid, "a", type, 9, AT(4), AT(0), AT(2), data), 0, "f",
                       "9 dim");
    CHECK_REFUSED_WITH(sion_list_write(sid, "a", 0x103, 1, data), 0, "f", "not a type");
    CHECK_REFUSED_WITH(sion_list_write(sid, "", type, 1, data), 0, "f", "name");
    CHECK_REFUSED_WITH(sion_list_write(sid, "a", type, 1, NULL), 0, "f", "NULL");
    CHECK_EQ(sion_list_write(sid, "a", type, -1, data), 0);
    CHECK_EQ(sion_list_write(sid, "a", SION_TYPE_INT64, INT64_MAX / 2, data), 0);
    CHECK(sion_array_write(sid, "b", type, 2, AT(3, 4), AT(0, 0), AT(2, 4), data));
    CHECK(sion_list_write(sid, "B", type, 0, NULL));
    CHECK(sion_close(sid));

    sid = open_serially("f");
    CHECK_EQ(sion_array_count(sid), 2);
    CHECK(!strcmp(sion_array_name(sid, 0), "B") && !strcmp(sion_array_name(sid, 1), "b"));
    CHECK_REFUSED_WITH(sion_array_name(sid, 2), 0, "f", "no array number 2");
    CHECK_REFUSED_WITH(sion_array_inquire(sid, "a", NULL, NULL, NULL), 0, "f", "no array named a");
    CHECK_REFUSED_WITH(sion_array_read(sid, "b", AT(0, 2), NULL, AT(1, 3), NULL, data), 0, "f",
                       "edge");
    CHECK_REFUSED_WITH(sion_array_read(sid, "b", AT(0, 0), AT(1, INT64_MAX), AT(1, 2), NULL, data),
                       0, "f", "edge");
    CHECK_REFUSED_WITH(sion_array_read(sid, "b", AT(1, 1), NULL, AT(2, 1), NULL, data), 0, "f",
                       "no task wrote element [2][1]");
    CHECK(sion_array_read(sid, "b", AT(0, 1), AT(1, INT64_MAX), AT(2, 1), NULL, data) &&
          !memcmp(data, "bf", 2));
    CHECK(sion_close(sid));

    sid = open_streams("plain", "bw", 1, 1);
    CHECK_REFUSED_WITH(sion_list_write(sid, "a", type, 1, data), 0, "plain", "key");
    CHECK(sion_close(sid));
}

SERIAL_TEST(big_endian_numbers_are_converted_and_records_are_not)
{
    static const struct {
        int type;
        unsigned char value[8];
    } cases[] = {{SION_TYPE_INT64, {1, 2, 3, 4, 5, 6, 7, 8}},
                 {SION_TYPE_COMPLEX64, {5, 6, 7, 8, 1, 2, 3, 4}},
                 {SION_TYPE_RECORD(8), {8, 7, 6, 5, 4, 3, 2, 1}}};
    bool big = sion_get_endianness();
    for (int i = 0; i < COUNT(cases); i++) {
        /* A list named x, with one element in the byte order that the host does not have. */
        unsigned char description[41] = {1, [4] = big ? 1 : 3, [12] = 1, [32] = 1, [40] = 'x'};
        unsigned char got[8];
        for (int byte = 0; byte < 4; byte++)
            description[8 + byte] = (unsigned char)((unsigned)cases[i].type >> 8 * byte);
        int sid = open_streams("f", "bw,keyval=inline", 1, 1);
        CHECK(sion_fwrite_key(description, 0xFFFF53494F4E0001, 1, sizeof description, sid));
        CHECK(sion_fwrite_key("\10\7\6\5\4\3\2\1", 0xFFFF53494F4E0002, 1, 8, sid));
        CHECK(sion_close(sid));
        sid = open_serially("f");
        CHECK(sion_array_read(sid, "x", AT(0), NULL, AT(1), NULL, got));
        CHECK(!memcmp(got, cases[i].value, 8));
        CHECK(sion_close(sid));
    }
}

SERIAL_TEST(a_read_touches_only_the_pieces_that_overlap)
{
    enum { PIECE = 4 << 20 };
    static char data[PIECE];
    int sid = open_streams("f", "bw,keyval=inline", 2, 2);
    for (int task = 0; task < 2; task++)
        CHECK(select_stream(sid, task) && sion_list_write(sid, "x", SION_TYPE_INT8, PIECE, data));
    CHECK(sion_close(sid));

    sid = open_serially("f");
    CHECK_EQ(sion_array_count(sid), 1);
    CHECK_EQ(truncate("f.000001", 0), 0);
    CHECK(sion_array_read(sid, "x", AT(0), NULL, AT(PIECE), NULL, data));
    CHECK_REFUSED_WITH(sion_array_read(sid, "x", AT(PIECE), NULL, AT(PIECE), NULL, data), 0, "f",
                       "");
    sion_close(sid);
}

static bool list_survives(void)
{
    char got[2][600] = {0}, data[600];
    int sid = open_streams("f", "bw,keyval=inline", 2, 1);
    bool done = sid >= 0;
    for (int task = 0; done && task < 2; task++) {
        payload_fill(data, task, 0, sizeof data);
        done = select_stream(sid, task) && sion_list_write(sid, "x", SION_TYPE_INT8, 600, data);
    }
    if (!sion_close(sid) || !done)
        return false;
    sid = open_serially("f");
    done = sion_array_read(sid, "x", AT(0), NULL, AT(1200), NULL, got);
    CHECK(!done || (payload_matches(got[0], 0, 0, 600) && payload_matches(got[1], 1, 0, 600)));
    return sion_close(sid) && done;
}

SERIAL_TEST(a_fault_never_passes_for_a_right_array)
{
    allow_messages();
    for (int nth = 1, struck = 1; struck; nth++) {
        at_case("call %d", nth);
        fault_arm(nth, EIO);
        bool done = list_survives();
        struck = fault_disarm() != NULL;
        CHECK(struck || nth > 1);
        CHECK(done || struck);
    }
}

SERIAL_TEST(the_sample_of_the_first_release_stays_readable)
{
    allow_messages();
    int sid = open_serially(corpus_path("../samples/arrays-1.sion").text);
    check_models(sid, 13, 2);
    CHECK(sion_close(sid));
}

SERIAL_TEST(shares_are_adjacent_and_differ_by_at_most_one)
{
    for (sion_int64 items = 0; items < 30; items++) {
        for (int parts = 1; parts < 9; parts++) {
            sion_int64 next = 0, start, count;
            for (int part = 0; part < parts; part++, next += count) {
                CHECK(sion_split(items, parts, part, &start, &count));
                CHECK(start == next && (count == items / parts || count == items / parts + 1));
            }
            CHECK_EQ(next, items);
        }
    }
}
