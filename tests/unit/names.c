/* The suffixes of physical files. */
#include "container/names.h"

#include "../support/harness.h"

static void a_name_tells_its_copy_and_file(void)
{
    static const struct {
        int copy, file;
        const char *name;
    } cases[] = {{ORIGINAL, 0, "%s"},
                 {ORIGINAL, 1, "%s.000001"},
                 {ORIGINAL, 1234567, "%s.1234567"},
                 {0, 0, "%s_BUDDY_00"},
                 {100, 12, "%s_BUDDY_100.000012"}};
    struct team team = solo_team();
    for (int i = 0; i < COUNT(cases); i++) {
        char *name, *waiting;
        int copy, file;
        bool pending;
        context("%s", cases[i].name);
        REQUIRE_EQ(file_name(&team, "%s", cases[i].copy, cases[i].file, &name), 0);
        CHECK(!strcmp(name, cases[i].name));
        REQUIRE_EQ(print_new(&waiting, "%s.sion-new", name), 0);
        for (int waits = 0; waits < 2; waits++) {
            CHECK(parse_suffix((waits ? waiting : name) + 2, &copy, &file, &pending));
            CHECK(copy == cases[i].copy && file == cases[i].file && pending == waits);
        }
        free(name);
        free(waiting);
    }
}

static void other_suffixes_are_not_taken_for_ours(void)
{
    static const char *const suffixes[] = {
        ".",   ".00001",  ".000001x", ".-00001",          ".9999999999",      ".000001.000001",
        "2",   "_BUDDY_", "_BUDDY_0", ".000001_BUDDY_00", ".sion-new.000001", ".sion-newer",
        ".bak"};
    for (int i = 0; i < COUNT(suffixes); i++) {
        int copy, file;
        bool pending;
        context("%s", suffixes[i]);
        CHECK(!parse_suffix(suffixes[i], &copy, &file, &pending));
    }
}

RUN_TESTS(TEST(a_name_tells_its_copy_and_file), TEST(other_suffixes_are_not_taken_for_ours))
