/* What stage promises, whenever its writers and their copying threads die or fail. */
#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../resilience/killing.h"
#include "../resilience/replacements.h"
#include "../support/fault.h"
#include "../support/waiting.h"

static const struct replacement staged = {{"bw", 3, FIRST, false},
                                          {"bw,stage=local", 2, SECOND, false}};

static _Thread_local bool is_program;
static atomic_int calls_left;
static atomic_bool released;

static void start_with_the_previous(const struct kind *kind)
{
    enter_new_folder();
    CHECK_EQ(mkdir("local", 0755), 0);
    write_checkpoint(kind, staged.previous);
}

/* An open of the name waits for the copies, and reports one that failed. */
static bool all_arrive(void)
{
    for (int failures = 0;; failures++) {
        int sid = open_serially(CHECKPOINT);
        if (sid >= 0)
            return sion_close(sid) && !failures;
        if (!CHECK(failures <= TASKS))
            return false;
    }
}

static void check_nothing_left_over(void)
{
    CHECK_EQ(count_files("local/*"), 0);
    CHECK_EQ(count_files(CHECKPOINT "*"), staged.next.nfiles);
}

static void hold_back_copiers(const char *call, int synced)
{
    (void)call;
    (void)synced;
    if (!is_program)
        AWAIT(released);
}

static void write_as_the_program(const struct task *task)
{
    is_program = true;
    write_generation(task);
}

/* The background writer of async would be held back too. */
static void stage_without_copying(const struct kind *kind)
{
    const struct checkpoint next = {"bw,stage=local,async=no", staged.next.nfiles, SECOND, false};
    is_program = true;
    released = false;
    fault_observe(hold_back_copiers);
    run_team(kind, TASKS, write_as_the_program, &next);
}

KIND_TEST(close_returns_while_the_name_still_holds_the_previous, ON_GENERIC | ON_MAPPED_GENERIC)
{
    start_with_the_previous(kind);
    uint64_t first = hash_of_files(CHECKPOINT), others = hash_of_files(CHECKPOINT ".00000?");
    stage_without_copying(kind);
    CHECK(hash_of_files(CHECKPOINT) == first && hash_of_files(CHECKPOINT ".00000?") == others);
    released = true;
    CHECK_EQ(generation_at(kind, CHECKPOINT), SECOND);
    fault_observe(NULL);
    check_nothing_left_over();
}

static int status_of(pid_t child)
{
    int status = -1;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    return status;
}

KIND_TEST(exit_waits_for_the_copy, ON_GENERIC)
{
    start_with_the_previous(kind);
    CHECK_EQ(fflush(NULL), 0);
    pid_t child = fork();
    if (!child) {
        stage_without_copying(kind);
        released = true;
        exit(EXIT_SUCCESS);
    }
    CHECK_EQ(status_of(child), 0);
    CHECK_EQ(generation_at(kind, CHECKPOINT), SECOND);
    check_nothing_left_over();
}

static void count_down(const char *call, int synced)
{
    (void)call;
    (void)synced;
    if (!--calls_left)
        (void)raise(SIGKILL);
}

/* The calls of all threads count. The folder "closed" tells that every close had returned. */
static bool is_killed_at(const struct kind *kind, int nth)
{
    pid_t child = fork();
    if (!child) {
        calls_left = nth;
        fault_observe(count_down);
        write_checkpoint(kind, staged.next);
        _exit(mkdir("closed", 0755) || !all_arrive());
    }
    int status = status_of(child);
    bool killed = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    CHECK(killed || !status);
    return killed;
}

KIND_TEST(a_kill_leaves_a_whole_checkpoint_and_a_repair_finishes_the_copy, ON_GENERIC)
{
    int finished = 0;
    allow_messages();
    for (struct death death = {.one_in = 8}; next_death(&death, 1);) {
        at_case("call %d", death.nth);
        start_with_the_previous(kind);
        death.happened = is_killed_at(kind, death.nth);
        enum generation left = check_either(kind, CHECKPOINT, &staged, !death.happened);
        int repaired = sion_repair(CHECKPOINT, "stage=local", NULL, NULL);
        bool is_due = count_files("closed") || left == SECOND;
        CHECK(repaired >= 0 || !is_due);
        finished += check_either(kind, CHECKPOINT, &staged, is_due) != left;
    }
    CHECK(finished > 0);
}

static atomic_int tasks_closed;

static void try_to_stage(const struct task *task)
{
    team_barrier(task); /* the fault must not hit the start of the team's own threads */
    if (!task->rank)
        fault_arm(*(const int *)task->argument, EIO);
    team_barrier(task);
    tasks_closed += try_to_write(task, &staged.next).closed;
}

KIND_TEST(any_call_may_fail_and_success_means_arrival, ON_GENERIC)
{
    int late_failures = 0;
    allow_messages();
    for (struct death fault = {.one_in = 8}; next_death(&fault, 1);) {
        at_case("call %d", fault.nth);
        start_with_the_previous(kind);
        tasks_closed = 0;
        run_team(kind, TASKS, try_to_stage, &fault.nth);
        bool arrived = all_arrive();
        fault.happened = fault_disarm();
        /* The fault may have hit the waiting itself. */
        arrived = all_arrive() && arrived;

        CHECK(tasks_closed == 0 || tasks_closed == TASKS);
        enum generation left = check_either(kind, CHECKPOINT, &staged, tasks_closed && arrived);
        CHECK(tasks_closed || left == FIRST);
        late_failures += tasks_closed && left == FIRST;
    }
    CHECK(late_failures > 0);
}

static void restart_from_the_stage(const struct task *task)
{
    struct opening opening = reading(CHECKPOINT);
    opening.mode = "br,stage=local";
    int sid = open_as(task, opening);
    CHECK(holds_sample(sid, payload_of(*(const enum generation *)task->argument, task->rank)));
    CHECK_CLOSES(task, sid);
}

static void keep_copies(const struct kind *kind)
{
    start_with_the_previous(kind);
    write_checkpoint(kind, (struct checkpoint){"bw,stage=local,keepstaged", 1, SECOND, false});
    CHECK(all_arrive());
}

KIND_TEST(a_restart_reads_the_kept_copies, ON_GENERIC)
{
    keep_copies(kind);
    int sid = open_serially(CHECKPOINT);
    int64_t first_byte = sion_get_position(sid);
    CHECK_EQ(sion_close(sid), 1);
    flip_bit(CHECKPOINT, first_byte);
    run_team(kind, TASKS, restart_from_the_stage, &(enum generation){SECOND});
}

KIND_TEST(a_restart_ignores_outdated_copies, ON_GENERIC)
{
    keep_copies(kind);
    write_checkpoint(kind, (struct checkpoint){"bw", 1, THIRD, false});
    CHECK_EQ(count_files("local/*"), TASKS);
    run_team(kind, TASKS, restart_from_the_stage, &(enum generation){THIRD});
}
