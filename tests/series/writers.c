/* One job writes: a second job, one that only reads, and one that was taken for dead. */
#include <errno.h>
#include <glob.h>
#include <sys/stat.h>

#include "../support/fault.h"
#include "simulation.h"

/* With several ranks the answer comes one call late. */
static int due_at_once(const struct task *task, int run)
{
    int due = sion_series_due(run);
    return task->size == 1 ? due : sion_series_due(run);
}

SERIES_TEST(a_second_job_is_refused_while_the_first_is_alive)
{
    int first = open_series(task, FOLDER, "keep=1,lease=1m");
    save_steps(task, first, "1");
    int second = open_series(task, FOLDER, "keep=1");
    CHECK_EQ(restore(task, second), 1);
    CHECK_EQ(due_at_once(task, second), SION_DUE_NOW);
    CHECK_FAILS(sion_series_begin(second, 9), -1, UNCLOSED, "another job is writing");
    CHECK_FAILS(open_series(task, FOLDER, "restart=no"), -1, UNCLOSED, "another job is writing");
    save_steps(task, first, "2");
    CHECK(sion_series_close(first));
    CHECK_FAILS(sion_series_begin(second, 9), -1, UNCLOSED, "step 2 has been added");
    CHECK_EQ(restore(task, second), NONE_USABLE);
    CHECK(sion_series_close(second));
    CHECK_HOLDS(task, "2");
}

SERIES_TEST(a_job_is_refused_if_another_has_taken_the_run_since_its_open)
{
    run_job(task, "", "1");
    int slow = open_series(task, FOLDER, ""), quick = open_series(task, FOLDER, "");
    CHECK(restore(task, slow) == 1 && restore(task, quick) == 1);
    CHECK_EQ(due_at_once(task, quick), SION_DUE_NOT);
    CHECK(sion_series_close(quick));
    CHECK_EQ(due_at_once(task, slow), SION_DUE_NOW);
    CHECK_FAILS(sion_series_begin(slow, 2), -1, UNCLOSED, "has taken the run since");
    CHECK(sion_series_close(slow));
    run_job(task, "", "2");
}

SERIES_TEST(a_job_that_only_restores_does_not_disturb_the_writer)
{
    int writer = 0;
    run_job(task, "", "1");
    BY_HAND(task, writer = start_writer("", 2));
    uint64_t before =
        hash_of_names(FOLDER "/*") + hash_of_names(FOLDER "/.sion-*") + hash_of_files(RECORD);
    fault_refuse_locks(ENOLCK);
    CHECK_EQ(restored_with(task, "keep=1"), 1);
    fault_refuse_locks(0);
    CHECK_EQ(hash_of_names(FOLDER "/*") + hash_of_names(FOLDER "/.sion-*") + hash_of_files(RECORD),
             before);
    BY_HAND(task, CHECK(wake_writer(writer)));
    CHECK_HOLDS(task, "2 3");
}

SERIES_TEST(a_silent_writer_is_replaced_and_can_never_commit_again)
{
    static const char *const modes[] = {"", "atomic=no", "local=disk", "stage=."};
    allow_messages();
    for (int i = 0; i < COUNT(modes); i++)
        for (int commits = 0; commits < 2; commits++) {
            struct path words = path_of("keep=1,lease=100ms,%s", modes[i]);
            int writer = 0;
            at_case("\"%s\", %d commits", modes[i], commits);
            enter_new_folder();
            run_job(task, words.text, "1");
            BY_HAND(task, writer = start_writer(words.text, 2));
            int run = open_series(task, FOLDER, words.text);
            CHECK_EQ(restore(task, run), 1);
            CHECK_EQ(due_at_once(task, run), SION_DUE_NOT);
            CHECK(!commits || save_state(task, run, 2, 20));
            BY_HAND(task, CHECK(!wake_writer(writer)));
            CHECK(sion_series_close(run));
            CHECK_EQ(restored_with(task, words.text), commits ? 20 : 1);
        }
}

SERIES_TEST(nobody_waits_for_a_writer_that_has_died_on_this_node)
{
    BY_HAND(task, kill_writer(start_writer("lease=10d", 1)));
    run_job(task, "", "1");
    CHECK_EQ(count_files(FOLDER "/.sion-job-*"), 0);
}

static const struct task alone = {.size = 1};
static _Thread_local int listings_left;

/* Before the first call after a listing. */
static void prune_what_was_listed(const char *call, int synced)
{
    static _Thread_local bool has_listed;
    (void)synced;
    if (has_listed && listings_left > 0 && --listings_left == 0)
        run_job(&alone, "", "13 14");
    has_listed = strstr(call, "scandir");
}

SERIES_TEST(a_restart_whose_listing_has_gone_stale_lists_again)
{
    run_job(task, "milestone=10", "10 11 12");
    int run = open_series(task, FOLDER, "");
    listings_left = task->rank == 0;
    fault_observe(prune_what_was_listed);
    int state = restore(task, run);
    fault_observe(NULL);
    CHECK_EQ(state, 14);
    CHECK(sion_series_close(run));
}

/* As the job does that takes the run. Not collective. */
static void take_lease_away(void)
{
    glob_t found = {0};
    REQUIRE(glob(FOLDER "/.sion-job-*", 0, NULL, &found) == 0 && found.gl_pathc == 1);
    CHECK_EQ(rename(*found.gl_pathv, "lease"), 0);
    globfree(&found);
}

static _Thread_local int calls_left;
static _Thread_local bool successor_commits;

static void replace_writer(const char *call, int synced)
{
    (void)call;
    (void)synced;
    if (calls_left <= 0 || --calls_left > 0)
        return;
    take_lease_away();
    if (successor_commits)
        CHECK_EQ(rename("other/step-0000000002.sion", file_of(2, "").text), 0);
}

SERIES_TEST(a_writer_that_is_replaced_during_its_begin_overwrites_nothing)
{
    if (task->size > 1)
        return;
    allow_messages();
    for (int commits = 0; commits < 2; commits++)
        for (int nth = 1;; nth++) {
            at_case("call %d, %d commits", nth, commits);
            enter_new_folder();
            int run = open_series(task, "other", "sync=no");
            CHECK(save_state(task, run, 2, 20) && sion_series_close(run));
            run = open_series(task, FOLDER, "atomic=no,sync=no");
            save_steps(task, run, "1");
            calls_left = nth;
            successor_commits = commits;
            fault_observe(replace_writer);
            int sid = sion_series_begin(run, 2);
            fault_observe(NULL);
            bool is_written = sid >= 0 && write_state(task, sid, 2) && sion_series_end(run, sid);
            sion_series_close(run);
            if (calls_left > 0) {
                CHECK(is_written && nth > 1);
                break;
            }
            CHECK(!is_written);
            CHECK(commits || sid >= 0 || !count_files(file_of(2, "").text));
            CHECK_EQ(restored_with(task, ""), commits ? 20 : 1);
        }
}

/* The successor has got no further than creating its file. */
static void begin_as_successor(const char *suffix)
{
    take_lease_away();
    save_file("new", "", 0);
    CHECK_EQ(rename("new", file_of(2, suffix).text), 0);
}

static _Thread_local const char *awaited_call, *successors_suffix;

static void begin_at_awaited_call(const char *call, int synced)
{
    (void)synced;
    if (!awaited_call || !strstr(call, awaited_call))
        return;
    awaited_call = NULL;
    begin_as_successor(successors_suffix);
}

SERIES_TEST(a_replaced_writer_leaves_the_new_file_of_its_successor)
{
    /* Before it creates its file, while it writes the header, and in its end. */
    static const char *const calls[] = {"getentropy", "pwrite", NULL};
    static const char *const modes[] = {"", "stage=.", "atomic=no"};
    if (task->size > 1)
        return;
    allow_messages();
    for (int i = 0; i < COUNT(modes) * COUNT(calls); i++) {
        const char *mode = modes[i / COUNT(calls)], *call = calls[i % COUNT(calls)];
        struct stat status;
        at_case("\"%s\", %s", mode, call ? call : "end");
        enter_new_folder();
        int run = open_series(task, FOLDER, mode);
        CHECK_EQ(sion_series_due(run), SION_DUE_NOT);
        successors_suffix = strstr(mode, "atomic") ? "" : ".sion-new";
        awaited_call = call;
        fault_observe(begin_at_awaited_call);
        int sid = sion_series_begin(run, 2);
        fault_observe(NULL);
        CHECK(!awaited_call);
        if (!call)
            begin_as_successor(successors_suffix);
        write_state(task, sid, 2);
        CHECK(!sion_series_end(run, sid));
        sion_series_close(run);
        CHECK(!stat(file_of(2, successors_suffix).text, &status) && !status.st_size);
    }
}
