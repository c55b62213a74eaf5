/* Two levels: what is copied and when, and what becomes of a copy that meets trouble. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../support/fault.h"
#include "levels.h"

static bool root_has_printed(const struct task *task, const char *text)
{
    return task->rank != 0 || was_printed(text);
}

LEVELS_TEST(the_program_goes_on_while_the_folder_is_blocked)
{
    int run = open_levels(task, "keep=1,restart=no");
    hold_copies(true);
    BY_HAND(task, CHECK_EQ(rename(FOLDER, "away"), 0));
    save_steps(task, run, "1 2 3");
    CHECK_NODE_HOLDS("1 2 3"); /* none goes before it is copied */
    CHECK_EQ(count_files(FOLDER) + count_files("away/*"), 0);
    BY_HAND(task, CHECK_EQ(rename("away", FOLDER), 0));

    hold_copies(false);
    await_only_copy(task, 3);
    CHECK_EQ(restored_with(task, ""), 3);
    CHECK(sion_series_close(run));
    CHECK_NODE_HOLDS("3");
}

LEVELS_TEST(drain_milestones_and_the_close_choose_what_is_copied)
{
    run_levels(task, "keep=all,drain=3,milestone=10", "1 2 3 10 11 12 13 14");
    CHECK_HOLDS(task, "3 10 12 14");
    CHECK_NODE_HOLDS("1 2 3 10 11 12 13 14");
    run_levels(task, "keep=2,drain=2,milestone=10", "15 16 17 18 19");
    CHECK_HOLDS(task, "10 18 19");
    CHECK_NODE_HOLDS("18 19");
    run_levels(task, "keep=1,drain=100,milestone=10", "21 22 23");
    CHECK_HOLDS(task, "10 21 23");
    CHECK_NODE_HOLDS("23");
}

LEVELS_TEST(a_local_milestone_stays_until_its_copy_is_whole)
{
    run_levels(task, "milestone=10", "10");
    struct path copy = physical_file(file_of(10, "").text, task->size - 1);
    BY_HAND(task, CHECK_EQ(truncate(copy.text, 2000), 0));
    int run = open_levels(task, "");
    CHECK_EQ(restore(task, run), 10);
    save_steps(task, run, "11 12 13");
    CHECK_EQ(count_files(local_file(task->rank, 10).text), 1);
    CHECK(sion_series_close(run));
    CHECK_NODE_HOLDS("12 13");
    CHECK_EQ(restored_with(task, "restart=10"), 10);
}

LEVELS_TEST(a_step_may_be_written_again_while_it_is_copied)
{
    int run = open_levels(task, "");
    for (int state = 1; state <= 4; state++)
        CHECK(save_state(task, run, 7, state));
    CHECK(sion_series_close(run));
    CHECK_EQ(count_files(FOLDER "/*"), task->size);
    CHECK_EQ(restored_with(task, ""), 4);
}

LEVELS_TEST(the_old_copy_of_a_step_that_is_written_again_does_not_stay)
{
    int run = open_levels(task, "keep=all,drain=2");
    save_steps(task, run, "1 2");
    CHECK(save_state(task, run, 2, 20) && save_state(task, run, 3, 3) && sion_series_close(run));
    CHECK_EQ(restored_with(task, "restart=2"), 20);
}

LEVELS_TEST(a_damaged_local_file_is_not_copied)
{
    for (int victim = 0; victim < task->size; victim += 2) {
        enter_new_folder();
        run_levels(task, "", "1");
        int run = open_levels(task, "");
        CHECK_EQ(restore(task, run), 1);
        hold_copies(true);
        save_steps(task, run, "2");
        CHECK(task->rank != victim ||
              damage_cell_in(local_file(victim, 2).text, (int)box_of(task).start[0], 2));
        hold_copies(false);
        CHECK_FAILS(sion_series_close(run), 0, DAMAGED, "step 2 was not copied");
        CHECK_HOLDS(task, "1");
        CHECK_EQ(restored_from_levels(task, ""), 1);
    }
}

static struct path doomed_copy;
static int doomed_cell;

static void damage_the_copy(const char *call)
{
    (void)call;
    if (access(doomed_copy.text, F_OK) == 0 && damage_cell_in(doomed_copy.text, doomed_cell, 2))
        watch_copies(NULL);
}

LEVELS_TEST(a_damaged_copy_is_not_committed_and_the_close_tries_again)
{
    doomed_copy = path_of("%s.sion-new", physical_file(file_of(2, "").text, task->rank).text);
    doomed_cell = (int)box_of(task).start[0];
    watch_copies(is_last(task) ? damage_the_copy : NULL);
    run_levels(task, "", "2");
    CHECK(root_has_printed(task, "step 2 was not copied"));
    CHECK_EQ(restored_with(task, ""), 2);
}

static struct path slow_copy;
static atomic_int pauses;

/* The last write of a file comes after the one that takes the mark of an unclosed file away. */
static void pause_before_the_last_write(const char *call)
{
    int64_t flag2 = 0;
    if (!strstr(call, "pwrite"))
        return;
    int fd = open(slow_copy.text, O_RDONLY);
    if (pread(fd, &flag2, sizeof flag2, FLAG2_AT) > 0 && flag2 > 0 &&
        flag2 <= lseek(fd, 0, SEEK_END)) {
        pauses++;
        usleep(150000);
        CHECK_EQ(count_files(file_of(1, "").text), 0);
    }
    close(fd);
}

LEVELS_TEST(the_commit_waits_for_the_last_write_of_every_node)
{
    slow_copy = path_of("%s.sion-new", physical_file(file_of(1, "").text, task->rank).text);
    watch_copies(is_last(task) ? pause_before_the_last_write : NULL);
    run_levels(task, "", "1");
    CHECK(team_sum(task, pauses) > 0);
    CHECK_EQ(restored_with(task, ""), 1);
}

LEVELS_TEST(a_copy_stands_in_for_damage_but_not_for_a_rejection)
{
    run_levels(task, "", "1 2");
    int run = open_levels(task, ""), sid = sion_series_restart(run, NULL);
    CHECK(!is_last(task) || sion_reject(sid, "another mesh"));
    CHECK(!sion_series_end(run, sid));
    CHECK_EQ(restore(task, run), 1);
    CHECK(sion_series_close(run));

    BY_HAND(task, CHECK(damage_cell_in(local_file(0, 2).text, 1, 2)));
    CHECK_EQ(restored_from_levels(task, ""), 2);
}

static void fill_disk(const char *call)
{
    if (strstr(call, "pwrite"))
        fault_arm(1, ENOSPC);
}

LEVELS_TEST(a_full_local_disk_loses_nothing_and_gets_room_again)
{
    int run = open_levels(task, "keep=1");
    hold_copies(true);
    save_steps(task, run, "1 2 3");
    hold_copies(false);
    await_only_copy(task, 3);
    watch_program(is_last(task) ? fill_disk : NULL);
    CHECK_FAILS(save_state(task, run, 4, 4), false, NO_SPACE, "step-0000000004");
    watch_program(NULL);
    CHECK_EQ(count_files("node*/*/step-0000000001*"), 0);
    CHECK(sion_series_close(run));
    CHECK_NODE_HOLDS("3");
    CHECK_EQ(restored_from_levels(task, ""), 3);
}

LEVELS_TEST(a_lost_folder_is_reported_and_the_next_job_makes_up_for_it)
{
    int run = open_levels(task, "keep=1,milestone=10,restart=no");
    BY_HAND(task, (CHECK_EQ(rename(FOLDER, "away"), 0), save_file(FOLDER, "x", 1)));
    save_steps(task, run, "10 11 12");
    CHECK(!sion_series_close(run) && strstr(sion_last_error(), "step 12 was not copied"));
    CHECK(root_has_printed(task, "step 10 was not copied"));

    BY_HAND(task, CHECK(!unlink(FOLDER) && !rename("away", FOLDER)));
    CHECK_EQ(restored_from_levels(task, "keep=1,lease=50ms"), 12);
    CHECK_HOLDS(task, "10 12");
}

static atomic_int calls_left;

static void fail_one_call(const char *call)
{
    (void)call;
    if (--calls_left == 0)
        fault_arm(1, EIO);
}

LEVELS_TEST(any_call_of_a_copy_may_fail)
{
    int stride = is_full_run() ? 1 : 3 * task->size * task->size;
    for (int victim = 0; victim < task->size; victim += 2)
        for (int nth = 1, hit = 1; hit; nth += stride) {
            at_case("call %d on task %d", nth, victim);
            enter_new_folder();
            run_levels(task, "", "1");
            int run = open_levels(task, "keep=1");
            CHECK_EQ(restore(task, run), 1);
            hold_copies(true);
            save_steps(task, run, "2");
            calls_left = nth;
            watch_copies(task->rank == victim ? fail_one_call : NULL);
            hold_copies(false);
            bool closed = sion_series_close(run);
            hit = team_sum(task, fault_disarm() && calls_left <= 0);
            watch_copies(NULL);
            CHECK(hit || (nth > 1 && calls_left > 0));
            CHECK_EQ(team_sum(task, closed), closed * task->size);
            int shared = restored_with(task, "");
            CHECK(shared == 2 || (shared == 1 && hit && !closed));
            CHECK_EQ(restored_from_levels(task, ""), 2);
        }
}

LEVELS_TEST(two_series_share_a_local_folder)
{
    int first = open_levels(task, "keep=1");
    int second = open_series(task, "other", "local=$SION_NODE");
    CHECK(save_state(task, first, 1, 10) && save_state(task, second, 1, 20));
    CHECK(save_state(task, second, 2, 21));
    CHECK(sion_series_close(first) && sion_series_close(second));
    BY_HAND(task, CHECK(sion_remove("other/step-0000000002.sion")));

    second = open_series(task, "other", "local=$SION_NODE");
    CHECK_EQ(restore(task, second), 21);
    CHECK(sion_series_close(second));
    CHECK_EQ(restored_from_levels(task, ""), 10);
}

LEVELS_TEST(the_local_folder_may_name_variables_that_are_set)
{
    unsetenv("SCRATCH");
    if (!is_last(task))
        setenv("SCRATCH", "disk", 1);
    CHECK_FAILS(open_series(task, FOLDER, "local=$SCRATCH"), -1, USAGE, "SCRATCH is not set");
    CHECK_FAILS(open_series(task, FOLDER, "drain=2"), -1, USAGE, "drain needs local");
    CHECK_FAILS(open_levels(task, "stage=."), -1, USAGE, "stage");
    CHECK_FAILS(open_series(task, FOLDER, "local=./" FOLDER), -1, USAGE, "own folder");
    setenv("SCRATCH", "disk", 1);
    run_job(task, "local=${SCRATCH}_$$_$SION_NODE", "1");
    CHECK_EQ(count_files(path_of("disk_$_node%d/*/step-*", task->rank).text), 1);
    unsetenv("SCRATCH");
}

LEVELS_TEST(a_leading_tilde_stands_for_the_home_folder)
{
    const char *given = getenv("HOME");
    char *home = given ? strdup(given) : NULL;
    unsetenv("HOME");
    CHECK_FAILS(open_series(task, FOLDER, "local=~/x"), -1, USAGE, "HOME is not set");
    setenv("HOME", path_of("node%d", task->rank).text, 1);
    run_job(task, "local=~/x/~", "1");
    CHECK_EQ(count_files(path_of("node%d/x/[~]/*/step-*", task->rank).text), 1);
    CHECK_EQ(count_files("[~]"), 0);
    CHECK_EQ(home ? setenv("HOME", home, 1) : unsetenv("HOME"), 0);
    free(home);
}

LEVELS_TEST(a_sites_stage_gives_way_to_the_local_level)
{
    static const char *const words[] = {"", "atomic=no"};
    for (int i = 0; i < COUNT(words); i++) {
        at_case("%s", words[i]);
        enter_new_folder();
        setenv("SION_OPTIONS", "stage=.,keepstaged", 1);
        run_levels(task, words[i], "1");
        unsetenv("SION_OPTIONS");
        CHECK_EQ(count_files("node*/*.sion-staged"), 0);
        CHECK_EQ(restored_with(task, ""), 1);
    }
}

LEVELS_TEST(a_second_user_may_name_the_local_folder_of_the_first)
{
    enum { NOBODY = 65534 };
    char public[] = "/tmp/sion-test.XXXXXX", here[PATH_MAX];
    if (task->size > 1 || geteuid() != 0)
        return;
    REQUIRE(mkdtemp(public) && !chmod(public, 01777) && getcwd(here, sizeof here) &&
            !chdir(public));
    CHECK_EQ(mkdir("disk", 0755), 0);
    if (seteuid(NOBODY) == 0) {
        run_job(task, "local=disk/run", "1");
        CHECK(sion_remove(file_of(1, "").text) && count_files("disk/*") == 0);
        CHECK_EQ(count_files("sion-65534-*/step-*"), 1);
        REQUIRE(seteuid(0) == 0);
    }
    CHECK_EQ(chdir(here), 0);
    remove_tree(public);
}

LEVELS_TEST(a_forked_child_leaves_the_copy_to_its_parent)
{
    int status = -1;
    if (task->size > 1)
        return; /* MPI does not promise that a fork works */
    int run = open_levels(task, "");
    hold_copies(true);
    save_steps(task, run, "1");
    pid_t child = fork();
    if (child == 0) {
        alarm(20);
        _exit(sion_series_begin(run, 2) != -1 || !sion_series_close(run));
    }
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
    hold_copies(false);
    CHECK(sion_series_close(run));
    CHECK_EQ(restored_with(task, ""), 1);
}

/* The frame fails a test that prints without leave. */
SERIES_TEST(a_series_is_quiet_if_the_site_says_so)
{
    run_job(task, "", "1 2");
    BY_HAND(task, damage_cell(2, 2));
    setenv("SION_OPTIONS", "quiet", 1);
    CHECK_EQ(open_series(task, FOLDER, "keep=0"), -1);
    CHECK_EQ(restored_with(task, ""), 1);
    unsetenv("SION_OPTIONS");
}
