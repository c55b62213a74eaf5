/* What only a FILE * allows: text, the descriptor beneath it, a second stream, an early fclose. */
#include "fixture.h"

static void formatted_text_mixes_with_library_calls(void)
{
    char text[8] = "";
    int sid = create("w", 1, 1, BLOCK);
    FILE *fp = sion_get_fp(sid);
    CHECK(fprintf(fp, "%d ", 42) == 3 && sion_fwrite("abc", 1, 3, sid) == 3 &&
          fputc('!', fp) == '!');
    finish(sid);
    sid = open_test_file();
    fp = sion_get_fp(sid);
    CHECK(fscanf(fp, "%7s", text) == 1 && strcmp(text, "42") == 0); /* puts the blank back */
    CHECK(sion_fread(text, 1, 4, sid) == 4 && strcmp(text, " abc") == 0);
    CHECK(fgetc(fp) == '!' && sion_feof(sid) == 1);
    finish(sid);
}

static void descriptor_of_a_flushed_stream_can_be_used(void)
{
    unsigned char data[10];
    int sid = create("w", 1, 1, BLOCK);
    FILE *fp = sion_get_fp(sid);
    for (int from = 0; from < 200; from += 20) {
        payload_fill(data, 0, from + 10, 10);
        CHECK(put(sid, 0, from, 10) && sion_ensure_free_space(sid, 10));
        CHECK(fflush(fp) == 0 && write(fileno(fp), data, 10) == 10);
    }
    finish(sid);
    CHECK(holds_payload(NAME, 0, 200));

    sid = open_test_file();
    fp = sion_get_fp(sid);
    for (int from = 0; from < 200; from += 20) {
        CHECK(get(sid, 0, from, 10) && !sion_feof(sid));
        CHECK(fflush(fp) == 0 && read(fileno(fp), data, 10) == 10);
        CHECK(payload_matches(data, 0, from + 10, 10));
    }
    CHECK_EQ(sion_feof(sid), 1);
    finish(sid);
}

static FILE *attach_second_stream(int sid, const char *mode)
{
    FILE *first = sion_get_fp(sid);
    REQUIRE(first && fflush(first) == 0);
    int fd = dup(fileno(first));
    REQUIRE(fd >= 0);
    FILE *second = fdopen(fd, mode);
    REQUIRE(second && sion_set_second_fp(sid, second) == 1);
    CHECK(sion_get_fp(sid) == second);
    return second;
}

static void second_stream_takes_over_and_is_closed(void)
{
    int sid = create("w", 2, 1, BLOCK);
    CHECK(put(sid, 0, 0, 10));
    FILE *second = attach_second_stream(sid, "w");
    CHECK(raw_put(sid, 0, 10, 20) && put(sid, 0, 30, 50) && raw_put(sid, 0, 80, 5));
    CHECK_EQ(ftell(second), 1152 + 2 * BLOCK + 55);
    finish(sid);

    sid = open_test_file();
    CHECK(get(sid, 0, 0, 5));
    second = attach_second_stream(sid, "r");
    CHECK(fgetc(second) == payload_byte(0, 5) && get(sid, 0, 6, 78));
    CHECK(fgetc(second) == payload_byte(0, 84) && sion_feof(sid) == 1);
    finish(sid);
}

static void second_stream_can_be_given_back(void)
{
    int sid = create("w", 1, 1, BLOCK);
    FILE *first = sion_get_fp(sid);
    FILE *second = attach_second_stream(sid, "w");
    CHECK(raw_put(sid, 0, 0, 20) && sion_unset_second_fp(sid) == 1);
    CHECK(sion_get_fp(sid) == first && raw_put(sid, 0, 20, 20) && put(sid, 0, 40, 40));
    finish(sid);
    CHECK_EQ(fclose(second), 0);
    CHECK(holds_payload(NAME, 0, 80));
}

static void posix_handle_has_no_second_stream(void)
{
    int sid = create("w,posix", 1, 1, BLOCK);
    CHECK_REFUSED(sion_set_second_fp(sid, stdin), 0);
    CHECK_REFUSED(sion_unset_second_fp(sid), 0);
    finish(sid);
}

static void program_may_close_the_stream_if_it_says_so(void)
{
    int sid = create("w", 1, 1, BLOCK);
    CHECK(put(sid, 0, 0, 60) && put(sid, 0, 60, 10) && raw_put(sid, 0, 70, 10) && sion_flush(sid));
    CHECK(fclose(sion_get_fp(sid)) == 0 && sion_set_fp_closed(sid) == 1);
    FILE *other = fopen("other", "w"); /* gets the number of the descriptor just closed */
    CHECK_SILENT(sion_close(sid), 1);
    CHECK(other && fclose(other) == 0 && file_size("other") == 0);
    CHECK(holds_payload(NAME, 0, 80));

    sid = open_test_file();
    CHECK(fclose(sion_get_fp(sid)) == 0 && sion_set_fp_closed(sid) == 1);
    CHECK_SILENT(sion_close(sid), 1);
}

RUN_TESTS(TEST(formatted_text_mixes_with_library_calls),
          TEST(descriptor_of_a_flushed_stream_can_be_used),
          TEST(second_stream_takes_over_and_is_closed), TEST(second_stream_can_be_given_back),
          TEST(posix_handle_has_no_second_stream), TEST(program_may_close_the_stream_if_it_says_so))
