/* Modes and a site's options, as people type them. */
#include "api/tools.h"
#include "fixture.h"

static void check_in_force(const char *site, const char *mode, const char *want)
{
    at_case("site \"%s\", mode \"%s\"", site, mode);
    REQUIRE(!setenv("SION_OPTIONS", site, 1));
    capture_output();
    int sid = try_create(NAME, mode, 2, 2, BLOCK);
    CHECK(!*captured_output());
    REQUIRE(!unsetenv("SION_OPTIONS") && sid >= 0);
    char *words = mode_in_force(sid);
    at_case("site \"%s\", mode \"%s\", in force \"%s\"", site, mode, words);
    CHECK(words && !strcmp(words, want));
    free(words);
    finish(sid);
}

static void blanks_and_case_are_forgiven(void)
{
    check_in_force("", " BW , Atomic\t,KeyVal = Inline,", "w,keyval,sync,atomic");
    check_in_force(" ASYNC = 8k , 'Sync'", "bw, endianness=BIG",
                   "w,endianness=big,sync,async=8192");
}

static void every_switch_can_be_turned_off(void)
{
    static const char *const switches[] = {
        "posix",      "keyval",    "continuous", "checksum",      "sync",         "atomic",
        "nochecksum", "nodefiles", "async",      "buddy",         "keepstaged",   "stage=.",
        "stripes=2",  "group=3",   "files=1",    "stripesize=1M", "overlaps=any", "compress"};
    static const char *const answers[] = {"No", "OFF", "false", "0", ""};
    for (int i = 0; i < COUNT(switches) * COUNT(answers); i++) {
        const char *on = switches[i / COUNT(answers)], *answer = answers[i % COUNT(answers)];
        char both[64], off[64];
        snprintf(off, sizeof off, "w,%.*s=%s", (int)strcspn(on, "="), on, answer);
        snprintf(both, sizeof both, "%s,%.40s", on, off + 2);
        check_in_force(both, "w", "w");
        if (strcmp(off, "w,buddy=0") != 0) /* to SIONlib, that is one copy */
            check_in_force(on, off, "w");
    }
}

static void unknown_word_gets_one_warning(void)
{
    capture_output();
    for (int i = 0; i < 3; i++)
        sion_close(try_create(NAME, "w,atomc%n\033", 1, 1, BLOCK));
    CHECK(!strcmp(captured_output(),
                  "SION_WARNING on rank -1: " NAME
                  ": the mode word \"atomc%n\\x1b\" is unknown, and is ignored\n"));
}

static void word_append_keeps_the_old_data(void)
{
    static const char *const modes[] = {"bw", "bw,append", "APPEND", "w,a", "append=yes,w"};
    for (int i = 0; i < COUNT(modes); i++) {
        int sid = create(modes[i], 1, 1, BLOCK);
        CHECK(put(sid, 0, (int64_t)10 * i, 10));
        finish(sid);
    }
    CHECK(holds_payload(NAME, 0, (int64_t)10 * COUNT(modes)));
}

static void sites_words_lock_nobody_out(void)
{
    static const char *const words[] = {"checksum", "keyval",    "atomic",     "stage=missing",
                                        "buddy",    "nodefiles", "collective", "async"};
    for (int i = 0; i < COUNT(words); i++) {
        at_case("%s", words[i]);
        finish(create("w,nochecksum", 1, 1, BLOCK));
        REQUIRE(!setenv("SION_OPTIONS", words[i], 1));
        int sid = try_create(NAME, "a,nochecksum", 1, 1, BLOCK);
        CHECK(put(sid, 0, 0, 10) && sion_close(sid) && holds_payload(NAME, 0, 10));
        REQUIRE(!unsetenv("SION_OPTIONS"));
    }
}

static void sites_keyval_leaves_a_plain_writer_working(void)
{
    REQUIRE(!setenv("SION_OPTIONS", "keyval", 1));
    int sid = try_create(NAME, "w", 1, 1, BLOCK);
    CHECK(put(sid, 0, 0, 10));
    CHECK_REFUSED(sion_fwrite_key("x", 1, 1, 1, sid), 0);
    CHECK(sion_close(sid) && holds_payload(NAME, 0, 10));
    REQUIRE(!unsetenv("SION_OPTIONS"));
}

static void messages_hold_no_control_characters(void)
{
    CHECK_REFUSED(try_open("\xC3\x9C\033\xC2\x9B\x9B\xFF", "r"), -1);
    CHECK(error_mentions("\xC3\x9C\\x1b\\xc2\\x9b\\x9b\\xff"));
}

RUN_TESTS(TEST(blanks_and_case_are_forgiven), TEST(every_switch_can_be_turned_off),
          TEST(unknown_word_gets_one_warning), TEST(word_append_keeps_the_old_data),
          TEST(sites_words_lock_nobody_out), TEST(sites_keyval_leaves_a_plain_writer_working),
          TEST(messages_hold_no_control_characters))
