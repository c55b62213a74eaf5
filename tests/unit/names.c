/* The suffixes of physical files. */
#include "fileset/names.h"

#include "../support/harness.h"

static void a_name_tells_its_copy_and_file(void)
{
    static const struct {
        struct file_id id;
        const char *name;
    } cases[] = {{{NO_REDUNDANCY, 0, 0}, "%s"},
                 {{NO_REDUNDANCY, 0, 1}, "%s.000001"},
                 {{NO_REDUNDANCY, 0, 1234567}, "%s.1234567"},
                 {{BUDDY, 0, 0}, "%s_BUDDY_00"},
                 {{BUDDY, 100, 12}, "%s_BUDDY_100.000012"}};
    struct fileset set = {.name = "%s"};
    for (int i = 0; i < COUNT(cases); i++) {
        char *name, *waiting;
        struct file_id id;
        bool pending;
        at_case("%s", cases[i].name);
        struct file_id want = cases[i].id;
        REQUIRE_EQ(fileset_name(&set, want, &name), 0);
        CHECK(!strcmp(name, cases[i].name));
        REQUIRE_EQ(print_new(&waiting, "%s.sion-new", name), 0);
        for (int waits = 0; waits < 2; waits++) {
            CHECK(parse_suffix((waits ? waiting : name) + 2, &id, &pending));
            CHECK(!memcmp(&id, &want, sizeof id) && pending == waits);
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
        struct file_id id;
        bool pending;
        at_case("%s", suffixes[i]);
        CHECK(!parse_suffix(suffixes[i], &id, &pending));
    }
}

RUN_TESTS(TEST(a_name_tells_its_copy_and_file), TEST(other_suffixes_are_not_taken_for_ours))
