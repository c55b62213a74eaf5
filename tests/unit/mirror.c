/* The copy in memory of a stream's bytes. */
#include "stream/mirror.h"

#include <unistd.h>

#include "example.h"

static void a_mirror_holds_one_run_of_bytes_up_to_its_room(void)
{
    struct mirror mirror = {.room = 6};
    mirror_expect(&mirror, 0, LEAST_MIRRORED - 1);
    mirror_add(&mirror, 0, "ab", 2);
    CHECK(!mirror_find(&mirror, 0, 1));

    mirror_expect(&mirror, 2, LEAST_MIRRORED);
    mirror_add(&mirror, 2, "cdef", 4);
    mirror_add(&mirror, 6, "ghij", 4);
    mirror_add(&mirror, 10, "kl", 2);
    const char *held = mirror_find(&mirror, 3, 5);
    CHECK(held && !memcmp(held, "defgh", 5));
    CHECK(!mirror_find(&mirror, 1, 2) && !mirror_find(&mirror, 7, 2));

    mirror_add(&mirror, 7, "x", 1);
    CHECK(!mirror_find(&mirror, 3, 1));
}

static void a_mirror_leaves_most_of_the_memory_to_the_program(void)
{
    struct mirror mirror = {.room = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 3};
    mirror_expect(&mirror, 0, LEAST_MIRRORED);
    mirror_add(&mirror, 0, "ab", 2);
    CHECK(!mirror_find(&mirror, 0, 1));
    mirror_free(&mirror);
}

RUN_TESTS(TEST(a_mirror_holds_one_run_of_bytes_up_to_its_room),
          TEST(a_mirror_leaves_most_of_the_memory_to_the_program))
