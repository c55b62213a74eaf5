/* Which instance a restart with buddy takes, and what it puts back. */
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "jobs.h"

#define SECOND_COPY CHECKPOINT "_BUDDY_01"

static void restart_as_task(const struct task *task)
{
    enum generation generation = *(const enum generation *)task->argument;
    struct opening opening = reading(CHECKPOINT);
    opening.mode = "br,buddy";
    int sid = open_as(task, opening);
    if (generation == NO_GENERATION) {
        CHECK_REFUSED_WITH(sid, -1, CHECKPOINT, "");
    } else if (CHECK(sid >= 0)) {
        CHECK(holds_sample(sid, payload_of(generation, task->rank)));
        CHECK_CLOSES(task, sid);
    }
}

/* With NO_GENERATION, the restart must be refused. */
static void check_restart(const struct kind *kind, enum generation generation)
{
    run_team(kind, TASKS, restart_as_task, &generation);
}

static void move_files(const char *from, const char *to, int nfiles)
{
    for (int file = 0; file < nfiles; file++)
        CHECK_EQ(rename(physical_file(from, file).text, physical_file(to, file).text), 0);
}

/* As when a node that was away comes back, with a clock that is ahead. */
static void write_beside_stale_copies(const struct kind *kind, const char *mode)
{
    const struct timespec tomorrow = {.tv_sec = time(NULL) + 86400}, times[] = {tomorrow, tomorrow};
    at_case("%s", mode);
    enter_new_folder();
    write_checkpoint(kind, (struct checkpoint){"bw,buddy", 2, FIRST, false});
    move_files(FIRST_COPY, "away", 2);
    write_checkpoint(kind, (struct checkpoint){mode, 2, SECOND, false});
    move_files("away", FIRST_COPY, 2);
    for (int file = 0; file < 2; file++)
        CHECK_EQ(utimensat(AT_FDCWD, physical_file(FIRST_COPY, file).text, times, 0), 0);
}

KIND_TEST(stale_copies_never_win_over_a_newer_container, ON_PACKING_GENERIC)
{
    static const char *const modes[] = {"bw", "bw,nochecksum", "bw,atomic", "bw,buddy",
                                        "bw,atomic,buddy"};
    for (int i = 0; i < COUNT(modes); i++) {
        write_beside_stale_copies(kind, modes[i]);
        check_restart(kind, SECOND);
        CHECK(sion_repair(CHECKPOINT, "", NULL, NULL) >= 0);
        CHECK_EQ(generation_in(CHECKPOINT), SECOND);
    }
}

KIND_TEST(a_stale_copy_does_not_stand_in_for_a_lost_file, ON_PACKING_GENERIC)
{
    for (int lost = 0; lost < 2; lost++) {
        write_beside_stale_copies(kind, "bw,buddy");
        CHECK_EQ(unlink(physical_file(CHECKPOINT, lost).text), 0);
        uint64_t before = hash_of_files("*");
        check_restart(kind, NO_GENERATION);
        CHECK_EQ(hash_of_files("*"), before);
    }
}

static int64_t first_byte_of(const char *name)
{
    int sid = open_serially(name);
    int64_t position = sion_get_position(sid);
    CHECK_EQ(sion_close(sid), 1);
    return position;
}

enum damage { IN_DATA, IN_TABLE, IN_TRAILER, CUT_SHORT, DAMAGES };

static void damage(const char *name, enum damage how)
{
    struct landmarks marks = landmarks_of(name);
    if (how == CUT_SHORT)
        CHECK_EQ(truncate(name, marks.table), 0);
    else if (how == IN_DATA)
        flip_bit(name, first_byte_of(name));
    else
        flip_bit(name, how == IN_TABLE ? marks.table : marks.trailer);
}

KIND_TEST(damaged_instances_are_passed_over_for_the_sound_one, ON_PACKING_GENERIC)
{
    static const char *const instances[] = {CHECKPOINT, FIRST_COPY, SECOND_COPY};
    allow_messages();
    for (enum damage how = 0; how < DAMAGES; how++)
        for (int sound = 0; sound <= COUNT(instances); sound++) {
            at_case("damage %d to all but instance %d", how, sound);
            enter_new_folder();
            write_checkpoint(kind, (struct checkpoint){"bw,buddy=2", 4, FIRST, false});
            for (int i = 0; i < COUNT(instances); i++)
                if (i != sound)
                    damage(instances[i], how);
            check_restart(kind, sound < COUNT(instances) ? FIRST : NO_GENERATION);
        }
}

KIND_TEST(a_restart_puts_lost_files_and_copies_back, ON_PACKING_GENERIC)
{
    enter_new_folder();
    write_checkpoint(kind, (struct checkpoint){"bw,buddy", 2, FIRST, false});
    uint64_t names = hash_of_names("*");
    /* The second node's loss is survived only with what the first restart has put back. */
    for (int node = 0; node < 2; node++) {
        at_case("node %d", node);
        CHECK_EQ(unlink(physical_file(CHECKPOINT, node).text), 0);
        CHECK_EQ(unlink(physical_file(FIRST_COPY, 1 - node).text), 0);
        check_restart(kind, FIRST);
        CHECK_EQ(hash_of_names("*"), names);
        CHECK_EQ(generation_at(kind, CHECKPOINT), FIRST);
        CHECK_EQ(generation_in(FIRST_COPY), FIRST);
    }
}
