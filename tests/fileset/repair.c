/* Repair beside a writer that lives, and after one that died while it committed. */
#include "../resilience/death.h"
#include "../resilience/killing.h"
#include "jobs.h"

static int repair(const char *mode)
{
    return sion_repair(CHECKPOINT, mode, NULL, NULL);
}

KIND_TEST(repair_is_refused_beside_a_live_writer, ON_GENERIC)
{
    enter_new_folder();
    int sid = begin_writing(CHECKPOINT, (struct checkpoint){"bw", 2, FIRST, false});
    CHECK(sion_flush(sid));
    uint64_t before = hash_of_files("*");
    CHECK_REFUSED_WITH(repair(""), -1, CHECKPOINT, "still running");
    /* That word is for file systems without locks. It does not break a lock that is held. */
    CHECK_REFUSED_WITH(repair("force"), -1, CHECKPOINT, "still running");
    CHECK_EQ(hash_of_files("*"), before);
    CHECK_EQ(sion_close(sid), 1);
    CHECK_EQ(generation_at(kind, CHECKPOINT), FIRST);
}

KIND_TEST(repair_leaves_the_files_of_a_live_atomic_writer_alone, ON_GENERIC)
{
    enter_new_folder();
    write_checkpoint(kind, (struct checkpoint){"bw", 2, FIRST, false});
    int sid = begin_writing(CHECKPOINT, (struct checkpoint){"bw,atomic", 3, SECOND, false});
    CHECK(sion_flush(sid));
    uint64_t before = hash_of_files("*");
    CHECK_EQ(repair(""), 0);
    CHECK_EQ(hash_of_files("*"), before);
    CHECK_EQ(sion_close(sid), 1);
    CHECK_EQ(generation_at(kind, CHECKPOINT), SECOND);
}

enum { FILES = 4 };

static void die_among_the_renames(const struct task *task)
{
    int sid = begin_writing(CHECKPOINT, (struct checkpoint){"bw,atomic", FILES, SECOND, false});
    die_at("rename", *(const int *)task->argument + 1);
    sion_close(sid);
}

KIND_TEST(repair_finishes_an_interrupted_commit, ON_GENERIC)
{
    for (int renamed = 1; renamed < FILES; renamed++) {
        at_case("%d files renamed", renamed);
        enter_new_folder();
        write_checkpoint(kind, (struct checkpoint){"bw", FILES, FIRST, false});
        struct death death = {.victim = -1};
        run_until_death(&death, kind, 1, die_among_the_renames, &renamed);
        CHECK(death.happened);

        CHECK_EQ(repair("dryrun"), FILES - renamed);
        CHECK_EQ(count_files(PENDING_FILES), FILES - renamed);
        CHECK_EQ(repair(""), FILES - renamed);
        CHECK_EQ(count_files(PENDING_FILES), 0);
        CHECK_EQ(generation_at(kind, CHECKPOINT), SECOND);
        CHECK_EQ(repair(""), 0);
    }
}
