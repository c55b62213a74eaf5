/* Attributes and members: their types, their limits, and whose value counts. */
#include "array/attribute.h"
#include "grid.h"

SERIAL_TEST(attributes_of_each_type_come_back_in_the_order_of_their_names)
{
    static const int types[] = {SION_TYPE_INT8,      SION_TYPE_INT16,     SION_TYPE_INT32,
                                SION_TYPE_INT64,     SION_TYPE_UINT8,     SION_TYPE_UINT16,
                                SION_TYPE_UINT32,    SION_TYPE_UINT64,    SION_TYPE_FLOAT32,
                                SION_TYPE_FLOAT64,   SION_TYPE_COMPLEX64, SION_TYPE_COMPLEX128,
                                SION_TYPE_RECORD(5), SION_TYPE_TEXT};
    static const char *const modes[] = {"bw,keyval", "bw,keyval,endianness=big"};
    unsigned char values[48], got[48];
    payload_fill(values, 1, 0, sizeof values);
    for (int m = 0; m < COUNT(modes); m++) {
        int sid = open_streams("f", modes[m], 1, 1), type;
        for (int i = COUNT(types) - 1; i >= 0; i--)
            CHECK(sion_attr_write(sid, "u", path_of("%02d", i).text, types[i], 3, values));
        CHECK(sion_record_member(sid, "u", "00", SION_TYPE_TEXT, 4, 0));
        CHECK(sion_attr_write(sid, NULL, "00", SION_TYPE_INT8, 0, NULL));
        CHECK(sion_close(sid));

        sid = open_serially("f");
        CHECK_EQ(sion_attr_count(sid, "u"), COUNT(types));
        CHECK(sion_attr_count(sid, NULL) == 1 && sion_attr_count(sid, "v") == 0);
        CHECK_EQ(sion_attr_read(sid, NULL, "00", SION_TYPE_INT8, 0, NULL), 0);
        for (int i = 0; i < COUNT(types); i++) {
            const char *name = sion_attr_name(sid, "u", i, &type);
            REQUIRE(name && !strcmp(name, path_of("%02d", i).text) && type == types[i]);
            CHECK_EQ(sion_attr_read(sid, "u", name, type, 3, got), 3);
            CHECK(!memcmp(got, values, (size_t)3 * SION_TYPE_SIZE(type)));
        }
        CHECK_FAILS(sion_attr_name(sid, "u", COUNT(types), NULL) != NULL, 0, NOT_FOUND, "number");
        CHECK(sion_close(sid));
    }
}

SERIAL_TEST(a_read_stores_no_more_than_there_is_room_for)
{
    static const char after[][7] = {"......", "a.....", "ab....", "abc...", "abc\0..", "abc\0.."};
    int sid = open_streams("f", "bw,keyval", 1, 1);
    CHECK(sion_attr_write(sid, NULL, "title", SION_TYPE_TEXT, 3, "abcd") && sion_close(sid));
    sid = open_serially("f");
    for (int room = 0; room < COUNT(after); room++) {
        char got[] = "......";
        CHECK_EQ(sion_attr_read(sid, NULL, "title", SION_TYPE_TEXT, room, got), 3);
        CHECK(!memcmp(got, after[room], sizeof got));
    }
    char got[4];
    CHECK_FAILS(sion_attr_read(sid, NULL, "title", SION_TYPE_INT8, 4, got), -1, USAGE, "type");
    CHECK_FAILS(sion_attr_read(sid, NULL, "title", SION_TYPE_TEXT, -1, got), -1, USAGE, "room");
    CHECK_FAILS(sion_attr_read(sid, NULL, "title", SION_TYPE_TEXT, 1, NULL), -1, USAGE, "NULL");
    CHECK_FAILS(sion_attr_read(sid, NULL, NULL, SION_TYPE_TEXT, 4, got), -1, USAGE, "NULL");
    CHECK_FAILS(sion_attr_read(sid, "u", "title", SION_TYPE_TEXT, 4, got), -1, NOT_FOUND, "title");
    CHECK(sion_close(sid));
}

SERIAL_TEST(the_limits_are_reached_and_not_passed)
{
    enum { TEXT = SION_TYPE_TEXT };
    char name[MAX_ARRAY_NAME + 2] = "", *values = calloc(MAX_VALUES + 1, 1);
    const char *longest = name + 1;
    REQUIRE(values);
    memset(name, 'n', MAX_ARRAY_NAME + 1);
    int sid = sion_open("f", "bw,keyval", &(int){1}, &(int){1}, &(sion_int64 *){&(sion_int64){MiB}},
                        &(sion_int32){BLOCK}, &(int *){&(int){0}}, NULL);
    CHECK_FAILS(sion_attr_write(sid, NULL, "a", TEXT, MAX_VALUES + 1, values), 0, USAGE,
                "16777216");
    CHECK_FAILS(sion_attr_write(sid, NULL, "a", TEXT, -1, values), 0, USAGE, "not -1");
    CHECK_FAILS(sion_attr_write(sid, NULL, "a", TEXT, 1, NULL), 0, USAGE, "missing");
    CHECK_FAILS(sion_attr_write(sid, NULL, "a", 0, 1, values), 0, USAGE, "not a type");
    CHECK_FAILS(sion_attr_write(sid, NULL, name, TEXT, 1, values), 0, USAGE, "1024");
    CHECK_FAILS(sion_attr_write(sid, name, "a", TEXT, 1, values), 0, USAGE, "1024");
    CHECK_FAILS(sion_attr_write(sid, NULL, NULL, TEXT, 1, values), 0, USAGE, "1024");
    CHECK_FAILS(sion_attr_write(sid, "", "a", TEXT, 1, values), 0, USAGE, "empty");
    CHECK_FAILS(sion_record_member(sid, NULL, "x", TEXT, 1, 0), 0, USAGE, "names");
    CHECK_FAILS(sion_record_member(sid, "l", "x", TEXT, 0, 0), 0, USAGE, "not 0");
    CHECK_FAILS(sion_record_member(sid, "l", "x", TEXT, 1, SIZE_MAX), 0, USAGE, "beyond");
    CHECK_FAILS(sion_list_write(sid, "l", TEXT, 1, values), 0, USAGE, "not a type");
    values[MAX_VALUES - 1] = 'z';
    CHECK(sion_attr_write(sid, longest, longest, TEXT, MAX_VALUES, values) && sion_close(sid));

    sid = open_serially("f");
    values[MAX_VALUES - 1] = 0;
    CHECK_EQ(sion_attr_count(sid, NULL), 0);
    CHECK_EQ(sion_attr_read(sid, longest, longest, TEXT, MAX_VALUES, values), MAX_VALUES);
    CHECK(values[MAX_VALUES - 1] == 'z' && sion_close(sid));
    free(values);
}

TEAM_TEST(the_last_value_of_the_lowest_task_counts, ON_ALL, 4)
{
    int sid = open_as(task, writing(task, "f", "bw,keyval", 2)), got = 0;
    for (int value = 10 * task->rank; task->rank && value <= 10 * task->rank + 2; value++)
        CHECK(sion_attr_write(sid, NULL, "a", SION_TYPE_INT32, 1, &value));
    CHECK_CLOSES(task, sid);
    team_barrier(task);
    sid = open_serially("f");
    CHECK(sion_attr_read(sid, NULL, "a", SION_TYPE_INT32, 1, &got) == 1 && got == 12);
    CHECK(sion_attr_count(sid, NULL) == 1 && sion_close(sid));
}

/* The bytes of doc/format.md: a fill value of 0x0102, from a big-endian host. */
static const char stored_fill[] = "\1\0\0\0\2\0\0\0\2\1\0\0"
                                  "\1\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
                                  "u\0_FillValue\0\1\2";

static int open_with_record(const char *record, size_t size)
{
    sion_box nothing = {.ndims = 1, .shape = {1}};
    int sid = open_streams("f", "bw,keyval", 1, 1);
    CHECK(sion_box_write(sid, "u", SION_TYPE_INT16, &nothing, NULL));
    CHECK(sion_fwrite_key(record, ATTRIBUTE_KEY, 1, size, sid) == size && sion_close(sid));
    return open_serially("f");
}

SERIAL_TEST(values_come_in_the_byte_order_of_the_host)
{
    int16_t value = 0, element = 0;
    sion_box box = {.ndims = 1, .shape = {1}, .count = {1}};
    int sid = open_with_record(stored_fill, sizeof stored_fill - 1);
    CHECK_EQ(sion_attr_read(sid, "u", "_FillValue", SION_TYPE_INT16, 1, &value), 1);
    CHECK(sion_box_read(sid, "u", SION_TYPE_INT16, &box, &element));
    CHECK(value == 0x102 && element == 0x102 && sion_close(sid));
}

SERIAL_TEST(an_attribute_of_another_length_is_damaged_and_one_of_a_later_version_too_new)
{
    char record[sizeof stored_fill];
    memcpy(record, stored_fill, sizeof record);
    for (size_t size = 1; size <= sizeof record; size += 1 + (size == sizeof record - 2)) {
        at_case("%zu bytes", size);
        int sid = open_with_record(record, size);
        CHECK_FAILS(sion_attr_count(sid, "u"), -1, DAMAGED, "damaged");
        CHECK_EQ(sion_close(sid), 0);
    }
    record[0] = 2;
    int sid = open_with_record(record, sizeof record - 1);
    CHECK_FAILS(sion_attr_count(sid, "u"), -1, TOO_NEW, "version 2");
    CHECK_EQ(sion_close(sid), 0);
}

SERIAL_TEST(the_sample_with_attributes_and_summaries_stays_readable)
{
    struct path path = corpus_path("../samples/attributes-1.sion");
    int sid = open_serially(path.text);
    char title[8];
    double time = 0;
    int32_t level[2];
    sion_box corner = patch(1 << 20, 0, 1, 0, 2);
    CHECK(offset_in_file(path.text, "\5\0NOIS\377\377", 8) > 0); /* the key of a footer */
    CHECK_EQ(sion_attr_read(sid, NULL, "title", SION_TYPE_TEXT, sizeof title, title), 6);
    CHECK_EQ(sion_attr_read(sid, NULL, "time", SION_TYPE_FLOAT64, 1, &time), 1);
    CHECK(!strcmp(title, "sample") && time == 0.5);
    CHECK_EQ(sion_box_count(sid, "u"), 16);
    CHECK(reads_grid(sion_box_read, sid, "u", share(16, 0, 1, 0)));
    CHECK(sion_box_read(sid, "level", GRID_TYPE, &corner, level) && level[0] == 1 &&
          level[1] == -1);
    CHECK(sion_box_count(sid, "pairs") == 1 && sion_attr_count(sid, "pairs") == 0);
    CHECK(sion_close(sid));
}
