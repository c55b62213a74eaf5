/* sion_truncate cuts a key-value stream only between what two calls have written. */
#include "format/codec.h"
#include "grid.h"

enum { SIDE = 8, LONG = 600 << 10 };

/* As a value, these look like a row of empty records. */
static const char zeros[LONG];

static int open_appender(const char *words)
{
    at_case("%s", words);
    sion_int64 *sizes = &(sion_int64){BLOCK};
    return sion_open("f", path_of("ba,keyval,%s", words).text, &(int){1}, &(int){1}, &sizes,
                     &(sion_int32){BLOCK}, &(int *){&(int){0}}, NULL);
}

/* Tries every length between the two. */
static void cut_back(int sid, sion_int64 from, sion_int64 to)
{
    for (sion_int64 length = from - 1; length > to; length--)
        CHECK_FAILS(sion_truncate(sid, length), 0, USAGE, "within");
    CHECK_EQ(sion_get_bytes_written(sid), from);
    CHECK(sion_truncate(sid, to));
}

static void cut_between_calls(const char *words)
{
    sion_int64 ends[4] = {0};
    int sid = open_appender(words);
    CHECK(sion_truncate(sid, 0) && write_grid(sid, "u", share(SIDE, 0, 1, 0)));
    ends[0] = sion_get_bytes_written(sid);
    CHECK(sion_fwrite_key(zeros, 7, 1, 64, sid));
    ends[1] = sion_get_bytes_written(sid);
    CHECK(sion_list_write(sid, "list", SION_TYPE_INT8, strstr(words, "lz4") ? LONG : 2000, zeros));
    ends[2] = sion_get_bytes_written(sid);
    CHECK(sion_close(sid));

    sid = open_appender(words);
    CHECK(write_grid(sid, "v", share(SIDE, 0, 1, 0)));
    ends[3] = sion_get_bytes_written(sid);
    for (int i = 3; i > 0; i--)
        cut_back(sid, ends[i], ends[i - 1]);
    CHECK(write_grid(sid, "w", share(SIDE, 0, 1, 0)) && sion_close(sid));

    sid = open_serially("f");
    CHECK(reads_grid(sion_box_read, sid, "u", share(SIDE, 0, 1, 0)));
    CHECK(reads_grid(sion_box_read, sid, "w", share(SIDE, 0, 1, 0)));
    CHECK(sion_verify(sid, NULL, NULL) && sion_close(sid));
}

SERIAL_TEST(a_cut_within_a_record_or_a_box_is_refused)
{
    cut_between_calls("checksum");
    cut_between_calls("async");
    if (!codec_check_built(LZ4))
        cut_between_calls("compress=lz4");
    error_forget();
}

SERIAL_TEST(cuts_read_a_stream_once_and_a_cut_to_its_end_reads_nothing)
{
    enum { RECORDS = 4096, VALUE = 1008, KIB = RECORDS };
    int sid = open_appender("nochecksum");
    for (int i = 0; i < RECORDS; i++)
        CHECK(sion_fwrite_key(zeros, 7, 1, VALUE, sid));
    CHECK(sion_close(sid));

    sid = open_appender("nochecksum");
    int before = kib_read();
    for (int i = 0; i < 20; i++)
        CHECK(sion_fwrite_key(zeros, 7, 1, VALUE, sid) &&
              sion_truncate(sid, sion_get_bytes_written(sid)));
    CHECK(kib_read() - before < 4 && sion_close(sid));

    sid = open_appender("nochecksum");
    for (int i = 0; i < 20; i++) {
        CHECK(sion_fwrite_key(zeros, 7, 1, VALUE, sid));
        sion_int64 length = sion_get_bytes_written(sid);
        CHECK(sion_fwrite_key(zeros, 8, 1, VALUE, sid) && sion_truncate(sid, length));
    }
    CHECK(kib_read() - before < 2 * KIB && sion_close(sid));
}
