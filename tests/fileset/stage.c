/* A stage against newer containers, huge offsets, and programs that rely on their close. */
#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../resilience/killing.h"
#include "../support/fault.h"
#include "jobs.h"

static _Thread_local bool is_program;

static void stop_copier(const char *call, int synced)
{
    (void)call;
    (void)synced;
    while (!is_program)
        pause();
}

static void close_and_die_before_the_copy(const struct task *task)
{
    (void)task;
    is_program = true;
    fault_observe(stop_copier);
    const struct checkpoint staged = {"bw,stage=local,async=no", 2, SECOND, false};
    _exit(sion_close(begin_writing(CHECKPOINT, staged)) == 1 ? EXIT_SUCCESS : EXIT_FAILURE);
}

KIND_TEST(staged_files_arrive_late_only_if_nothing_newer_was_written, ON_PACKING_GENERIC)
{
    static const char *const modes[] = {NULL, "bw", "bw,nochecksum", "bw,atomic", "bw,buddy"};
    allow_messages();
    for (int i = 0; i < COUNT(modes); i++) {
        at_case("%s", modes[i] ? modes[i] : "no later writer");
        enter_folder_with_stage();
        write_checkpoint(kind, (struct checkpoint){"bw", 2, FIRST, false});
        run_until_death(&(struct death){.victim = -1}, kind, 1, close_and_die_before_the_copy,
                        NULL);
        CHECK(count_files("local/*") > 0 && generation_in(CHECKPOINT) == FIRST);

        write_checkpoint(kind, (struct checkpoint){modes[i], 2, THIRD, false});
        int repaired = sion_repair(CHECKPOINT, "stage=local", NULL, NULL);
        CHECK(modes[i] ? repaired <= 0 : repaired > 0);
        CHECK_EQ(generation_at(kind, CHECKPOINT), modes[i] ? THIRD : SECOND);
    }
}

KIND_TEST(a_repair_that_cannot_read_the_status_commits_nothing, ON_PACKING_GENERIC)
{
    static const int errors[] = {ESTALE, ENOENT};
    allow_messages();
    enter_folder_with_stage();
    write_checkpoint(kind, (struct checkpoint){"bw", 2, FIRST, false});
    run_until_death(&(struct death){.victim = -1}, kind, 1, close_and_die_before_the_copy, NULL);
    CHECK_EQ(mkdir("elsewhere", 0755), 0); /* the stage of a node that has none of the data */
    for (int i = 0; i < COUNT(errors); i++)
        for (int nth = 1;; nth++) {
            at_case("call %d, %s", nth, strerror(errors[i]));
            fault_arm(nth, errors[i]);
            int repaired = sion_repair(CHECKPOINT, "stage=elsewhere", NULL, NULL);
            bool has_failed = fault_disarm();
            REQUIRE(repaired <= 0 && (has_failed || nth > 1));
            if (!has_failed)
                break;
        }
    CHECK_EQ(generation_in(CHECKPOINT), FIRST);
    CHECK(sion_repair(CHECKPOINT, "stage=local", NULL, NULL) > 0);
    CHECK_EQ(generation_in(CHECKPOINT), SECOND);
}

/* ext4 holds files of 16 TiB. With these chunks some tasks begin below that and some above. */
static const sion_int64 HUGE_CHUNK = (sion_int64)6 << 40;
enum { PIECE = 1000, CHUNKS = 3 };

static void stage_huge_chunks(const struct task *task)
{
    const char *name = task->argument;
    int sid =
        open_as(task, (struct opening){name, "bw,stage=local", 1, HUGE_CHUNK, .fsblksize = BLOCK});
    for (sion_int64 chunk = 0; chunk < CHUNKS; chunk++) {
        char data[PIECE];
        payload_fill(data, task->rank, chunk * PIECE, PIECE);
        CHECK(sion_ensure_free_space(sid, HUGE_CHUNK) && sion_fwrite(data, PIECE, 1, sid) == 1);
    }
    CHECK_CLOSES(task, sid);
    check_payload(task, name, (sion_int64)CHUNKS * PIECE);
}

/* The container lies in memory, where a file may be larger than on the stage's disk. */
KIND_TEST(a_stage_works_with_offsets_beyond_its_file_system, ON_GENERIC)
{
    char memory[] = "/dev/shm/sion-test.XXXXXX";
    if (!mkdtemp(memory)) {
        puts("skipped: this machine has no /dev/shm");
        return;
    }
    enter_folder_with_stage();
    struct path name = path_of("%s/" CHECKPOINT, memory);
    run_team(kind, TASKS, stage_huge_chunks, name.text);
    CHECK_EQ(count_files("local/*"), 0);
    CHECK(unlink(name.text) == 0 && rmdir(memory) == 0);
}

/* The site keeps its staged files, which shows whether there were any. */
static bool is_staged_by_the_site(const struct kind *kind, const char *mode)
{
    at_case("%s", mode);
    enter_folder_with_stage();
    CHECK_EQ(setenv("SION_OPTIONS", "stage=local,keepstaged", 1), 0);
    write_checkpoint(kind, (struct checkpoint){mode, 2, FIRST, false});
    CHECK_EQ(generation_in(CHECKPOINT), FIRST);
    CHECK_EQ(unsetenv("SION_OPTIONS"), 0);
    return count_files("local/*") > 0;
}

static int route_in_place(const char *name, char *path)
{
    return snprintf(path, NAME_MAX, "%s", name) >= NAME_MAX;
}

KIND_TEST(a_sites_stage_gives_way_to_a_program_that_relies_on_its_close, ON_PACKING_GENERIC)
{
    CHECK(is_staged_by_the_site(kind, "bw"));
    CHECK(!is_staged_by_the_site(kind, "bw,atomic"));
    CHECK(!is_staged_by_the_site(kind, "bw,sync"));
    CHECK(!is_staged_by_the_site(kind, "bw,buddy"));
    CHECK_EQ(sion_set_router(route_in_place), 1);
    CHECK(!is_staged_by_the_site(kind, "bw"));
    CHECK_EQ(sion_set_router(NULL), 1);
}
