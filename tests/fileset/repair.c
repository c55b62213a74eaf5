/* Repair beside a writer that lives, and after one that died while it committed. */
#include <errno.h>
#include <sys/sysmacros.h>

#include "../resilience/death.h"
#include "../resilience/killing.h"
#include "../support/fault.h"
#include "jobs.h"
#include "os/mounts.h"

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
    /* That word is for where no lock tells. It does not break a lock that is held. */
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

KIND_TEST(repair_renames_nothing_over_a_foreign_file, ON_GENERIC)
{
    enter_new_folder();
    run_until_death(&(struct death){.victim = -1}, kind, 1, die_among_the_renames, &(int){1});
    save_file(CHECKPOINT ".000002", "mine", 4);
    uint64_t before = hash_of_files(CHECKPOINT ".000002");
    CHECK_EQ(repair("dryrun"), FILES - 2);
    CHECK_EQ(repair(""), FILES - 2);
    CHECK_EQ(hash_of_files(CHECKPOINT ".000002"), before);
    CHECK_EQ(generation_at(kind, CHECKPOINT), SECOND);
}

static void append_nothing(const struct task *task)
{
    int sid = open_as(task, writing(task, CHECKPOINT, "ba,quiet", 2));
    REQUIRE(sid >= 0 && task->kind->close(sid));
}

KIND_TEST(an_append_goes_on_wherever_the_last_was_killed, ON_GENERIC)
{
    for (struct death death = {.one_in = 3, .seed = 1}; next_death(&death, TASKS);) {
        enter_new_folder();
        write_checkpoint(kind, (struct checkpoint){"bw", 2, FIRST, false});
        run_until_death(&death, kind, TASKS, append_nothing, NULL);
        if (!locks_reach_all_nodes(CHECKPOINT))
            return;
        run_team(kind, TASKS, append_nothing, NULL);
        CHECK_EQ(generation_at(kind, CHECKPOINT), FIRST);
    }
}

static void die_after_a_flush(const struct task *task)
{
    (void)task;
    int sid = begin_writing(CHECKPOINT, (struct checkpoint){"bw", 2, FIRST, false});
    REQUIRE(sion_flush(sid));
    die_at(NULL, 1);
    sion_close(sid);
}

static void check_append_is_refused(void)
{
    uint64_t before = hash_of_files("*");
    CHECK_REFUSED_WITH(begin_writing(CHECKPOINT, (struct checkpoint){"ba", 2, SECOND, false}), -1,
                       CHECKPOINT, "sionrepair");
    CHECK_EQ(hash_of_files("*"), before);
}

KIND_TEST(an_append_repairs_only_if_the_writer_is_proven_dead, ON_GENERIC)
{
    enter_new_folder();
    int sid = begin_writing(CHECKPOINT, (struct checkpoint){"bw", 2, FIRST, false});
    CHECK(sion_flush(sid));
    check_append_is_refused();
    CHECK_EQ(sion_close(sid), 1);

    struct death death = {.victim = -1};
    run_until_death(&death, kind, 1, die_after_a_flush, NULL);
    CHECK(death.happened);
    fault_refuse_locks(ENOLCK);
    check_append_is_refused();
    fault_refuse_locks(0);

    /* SIONlib leaves this field 0, and takes no lock. */
    enter_new_folder();
    CHECK(sion_close(
        begin_writing(CHECKPOINT, (struct checkpoint){"bw,nochecksum", 1, FIRST, false})));
    static const char zeros[CLOSING_SIZE];
    FILE *file = fopen(CHECKPOINT, "r+");
    REQUIRE(file && !fseek(file, landmarks_of(CHECKPOINT).closing, SEEK_SET));
    CHECK(fwrite(zeros, sizeof zeros, 1, file) && !fseek(file, FLAG2_AT, SEEK_SET) &&
          fwrite(zeros, sizeof(int64_t), 1, file));
    CHECK_EQ(fclose(file), 0);
    check_append_is_refused();
}

KIND_TEST(the_mount_tells_whether_locks_reach_other_nodes, ON_GENERIC)
{
    static const struct {
        const char *mount;
        bool reach;
    } cases[] = {{"ext4 /dev/sda1 rw", true},
                 {"nfs4 server:/nolock rw,vers=4.2,local_lock=none", true},
                 {"nfs server:/ rw,vers=3,nolock,local_lock=all", false},
                 {"nfs4 server:/ rw,local_lock=posix,addr=10.0.0.1", false},
                 {"lustre 10.0.0.1@tcp:/work rw,flock,lazystatfs", true},
                 {"lustre 10.0.0.1@tcp:/work rw,localflock,lazystatfs", false},
                 {"beegfs beegfs_nodev rw", false},
                 {"fuse.glusterfs server:/volume rw,allow_other", true},
                 {"fuse.sshfs server: rw", false}};
    (void)kind;
    for (int i = 0; i < COUNT(cases); i++) {
        char table[200];
        at_case("%s", cases[i].mount);
        snprintf(table, sizeof table,
                 "20 1 0:410 / /other rw - fuse other rw\n21 1 0:41 / /work rw shared:1 - %s\n",
                 cases[i].mount);
        CHECK_EQ(mount_shares_locks(table, makedev(0, 41)), cases[i].reach);
    }
}
