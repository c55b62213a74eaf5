/* The calls that take no handle. */
#define SION_DEBUG
#define SION_TUTORIAL_SWAP
#include "fixture.h"
#include "sion_debug.h"

char *_sion_buddy_role_to_str(unsigned int role); /* in no header: programs declare it */

static void version_is_that_of_the_interface(void)
{
    int major, minor, patch, format;
    CHECK_EQ(sion_get_version(&major, &minor, &patch, &format), 1);
    CHECK(major == 1 && minor == 7 && patch == 6 && format == 5);
}

static void swap_reverses_items_of_any_size(void)
{
    char source[] = "abcdefghijklmnop", target[sizeof source] = "";
    (sion_swap)(target, source, 3, 2, 0);
    CHECK(strcmp(target, "abcdef") == 0);
    (sion_swap)(target, source, 3, 3, -1);
    CHECK(strcmp(target, "cbafedihg") == 0);
    (sion_swap)(source, source, 8, 2, 1);
    CHECK(strcmp(source, "hgfedcbaponmlkji") == 0);
    (sion_swap)(source, source, 4, 4, 0);
    (sion_swap)(source, source, 4, 0, 1);
    CHECK(strcmp(source, "hgfedcbaponmlkji") == 0);
}

static void tutorial_swap_takes_the_opposite_flag(void)
{
    char text[] = "abcd";
    sion_swap(text, text, 2, 2, 1);
    CHECK(strcmp(text, "abcd") == 0);
    sion_swap(text, text, 2, 2, 0);
    CHECK(strcmp(text, "badc") == 0);
}

#define CHECK_NAME(function, constant) CHECK(strcmp(function(constant), #constant) == 0)

static void constants_have_names(void)
{
    CHECK_NAME(sion_keyval_type_to_str, SION_KEYVAL_NONE);
    CHECK_NAME(sion_keyval_type_to_str, SION_KEYVAL_INLINE);
    CHECK_NAME(sion_keyval_type_to_str, SION_KEYVAL_META);
    CHECK_NAME(sion_keyval_type_to_str, SION_KEYVAL_HASH);
    CHECK_NAME(sion_keyval_type_to_str, SION_KEYVAL_UNKNOWN);
    CHECK(strcmp(sion_keyval_type_to_str(SION_KEYVAL_NOTSET), "unknown") == 0);
    CHECK_NAME(_sion_buddy_role_to_str, SION_ROLE_NONE);
    CHECK_NAME(_sion_buddy_role_to_str, SION_ROLE_WRITER);
    CHECK_NAME(_sion_buddy_role_to_str, SION_ROLE_COLLECTOR_READER);
    CHECK(strcmp(_sion_buddy_role_to_str(3), "undef") == 0);
}

static void trace_holds_the_messages_that_match_its_mask(void)
{
    CHECK(_sion_debug_init() == 1 && _sion_debug_set_query_thread_num_function(NULL) == 1);
    CHECK(sion_isdebug() == 0 && !sion_get_dfile());
    CHECK_SILENT(sion_dprintf(1, "early"), 1);
    sion_debug_on(6, "trace");
    CHECK(sion_isdebug() == 6 && sion_get_dfile());
    DPRINTF((2, "kept %d\n", 1));
    DPRINTF((1, "dropped\n"));
    DPRINTFP((5, "caller", _SION_DEFAULT_RANK, "kept %d\n", 2));
    DPRINTFP((8, "caller", _SION_DEFAULT_RANK, "dropped\n"));
    sion_dclose();
    sion_debug_off();
    CHECK(sion_isdebug() == 0 && !sion_get_dfile());
    size_t size;
    char *text = (char *)load_file("trace", &size);
    text[size] = '\0';
    CHECK(strstr(text, "kept 1") && strstr(text, "kept 2") && !strstr(text, "dropped"));
    free(text);
}

static void trace_can_go_to_a_standard_stream(void)
{
    static const char *const names[] = {"stdout", "stderr", "", NULL};
    for (int i = 0; i < COUNT(names); i++) {
        sion_debug_on(1, names[i]);
        CHECK(sion_get_dfile() == (i == 0 ? stdout : stderr));
        sion_debug_off();
        sion_dclose();
    }
}

static void messages_without_a_rank_are_never_filtered(void)
{
    CHECK_EQ(setenv("SION_ERROR_MSG_RANK", "3", 1), 0);
    capture_output();
    int sid = try_open(NAME, "r");
    CHECK(strstr(captured_output(), "SION_ERROR_RETURN on rank -1, rc=-1: ") && sid == -1);
    CHECK_EQ(unsetenv("SION_ERROR_MSG_RANK"), 0);
}

static void a_lost_trace_is_reported_at_once(void)
{
    sion_debug_on(1, "/dev/full");
    CHECK(fputs("lost", sion_get_dfile()) >= 0);
    capture_output();
    sion_debug_on(1, "trace");
    CHECK(strstr(captured_output(), "write the trace"));
    sion_debug_off();
    CHECK_REFUSED(sion_close(77), 0);
    CHECK(!error_mentions("trace"));
}

static void the_last_word_decides_on_quiet(void)
{
    CHECK_REFUSED(try_open(NAME, "r,quiet,quiet=no"), -1);
    CHECK_SILENT(try_open(NAME, "r,quiet=no,quiet"), -1);
}

static void a_readers_number_of_copies_sizes_no_search(void)
{
    CHECK_REFUSED(try_open(NAME, "r,buddy=2147483647"), -1);
    CHECK_EQ(sion_last_cause(), SION_CAUSE_NOT_FOUND);
}

RUN_TESTS(TEST(a_lost_trace_is_reported_at_once), TEST(the_last_word_decides_on_quiet),
          TEST(a_readers_number_of_copies_sizes_no_search), TEST(version_is_that_of_the_interface),
          TEST(swap_reverses_items_of_any_size), TEST(tutorial_swap_takes_the_opposite_flag),
          TEST(constants_have_names), TEST(trace_holds_the_messages_that_match_its_mask),
          TEST(trace_can_go_to_a_standard_stream), TEST(messages_without_a_rank_are_never_filtered))
