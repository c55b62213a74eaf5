/* Which checkpoints a series keeps, and what it leaves alone. */
#include <sys/stat.h>
#include <unistd.h>

#include "../support/fault.h"
#include "simulation.h"

/* The loop of the manual, with a halo. It gives the step that it started from. */
static sion_int64 simulate(const struct task *task, sion_int64 last)
{
    double u[CELLS + 2] = {0};
    sion_box box = box_of(task);
    box.memory_shape[0] = box.count[0] + 2;
    box.memory_start[0] = 1;

    int run = open_series(task, FOLDER, "keep=3,every=30m,signal=USR1");
    sion_int64 step = 0;
    int sid;
    while ((sid = sion_series_restart(run, &step)) >= 0) {
        sion_coll_box_read(sid, "u", SION_TYPE_FLOAT64, &box, u);
        if (sion_series_end(run, sid))
            break;
    }
    CHECK(sid != -1);
    sion_int64 first = step;
    for (int due = SION_DUE_NOT; step < last && due != SION_DUE_LAST;) {
        for (int i = 0; i < box.count[0]; i++)
            u[1 + i] += (double)(box.start[0] + i);
        step++;
        due = sion_series_due(run);
        if (due > 0 || step == last) {
            sid = sion_series_begin(run, step);
            sion_box_write(sid, "u", SION_TYPE_FLOAT64, &box, u);
            CHECK(sion_series_end(run, sid));
        }
    }
    CHECK(sion_series_close(run));
    for (int i = 0; i < box.count[0]; i++)
        CHECK_EQ(u[1 + i], last * (box.start[0] + i));
    return first;
}

SERIES_TEST(each_job_goes_on_where_the_last_one_ended)
{
    for (sion_int64 last = 10; last <= 40; last += 10)
        CHECK_EQ(simulate(task, last), last - 10);
    CHECK_EQ(simulate(task, 40), 40);
    CHECK_HOLDS(task, "20 30 40");
}

SERIES_TEST(keep_and_milestone_say_what_stays)
{
    run_job(task, "keep=all", "1 2 3 4 5");
    CHECK_HOLDS(task, "1 2 3 4 5");
    run_job(task, "keep=1,milestone=2", "6 7 9");
    CHECK_HOLDS(task, "2 4 6 9");
    run_job(task, path_of("keep=1,files=%d", task->size).text, "10 11 12 13");
    CHECK_HOLDS(task, "2 4 6 9 13");
    CHECK_EQ(count_files(FOLDER "/*"), 4 + task->size);
}

SERIES_TEST(a_milestone_is_the_first_at_or_after_each_multiple)
{
    run_job(task, "keep=1,milestone=100", "30 90 120 150");
    run_job(task, "keep=1,milestone=100", "180 210 240 470 500 510 520");
    CHECK_HOLDS(task, "120 210 470 500 520");
    run_job(task, "keep=1,milestone=7", "521 526 527 528");
    CHECK_HOLDS(task, "120 210 470 500 526 528");
}

SERIES_TEST(one_that_has_lost_a_file_or_its_end_does_not_count_as_kept)
{
    struct path words = path_of("files=%d", task->size);
    for (int way = 0; way < 4; way++) {
        at_case("way %d", way);
        enter_new_folder();
        struct path last = physical_file(file_of(2, "").text, task->size - 1);
        int run = open_series(task, FOLDER, words.text);
        save_steps(task, run, "1 2");
        if (way >= 2) {
            CHECK(sion_series_close(run));
            run = open_series(task, FOLDER, words.text);
            CHECK_EQ(restore(task, run), 2);
        }
        BY_HAND(task, CHECK_EQ(way % 2 ? unlink(last.text) : truncate(last.text, 2000), 0));
        save_steps(task, run, "3");
        CHECK_EQ(count_files(file_of(1, "*").text), task->size);
        save_steps(task, run, "4");
        CHECK_EQ(count_files(FOLDER "/*"), 2 * task->size);
        CHECK(sion_series_close(run));
    }
}

SERIES_TEST(a_link_is_replaced_or_removed_and_never_what_it_points_to)
{
    static const char *const modes[] = {"keep=1", "keep=1,atomic=no", "keep=1,local=disk"};
    run_job(task, "keep=all", "1 2 3");
    BY_HAND(task, CHECK_EQ(rename(FOLDER, "first"), 0));
    uint64_t before = hash_of_files("first/*");
    for (int i = 0; i < COUNT(modes); i++) {
        at_case("%s", modes[i]);
        BY_HAND(task, CHECK_EQ(mkdir(FOLDER, 0755), 0));
        for (int step = 1; step <= 3; step++)
            BY_HAND(task, CHECK_EQ(symlink(path_of("../first/step-%010d.sion", step).text,
                                           file_of(step, "").text),
                                   0));
        int run = open_series(task, FOLDER, path_of("milestone=50,%s", modes[i]).text);
        CHECK_EQ(restore(task, run), 3);
        CHECK(save_state(task, run, 3, 33) && sion_series_close(run));
        CHECK_HOLDS(task, "3");
        CHECK_EQ(restored_with(task, ""), 33);
        CHECK_EQ(hash_of_files("first/*"), before);
        BY_HAND(task, CHECK_EQ(rename(FOLDER, path_of("branch%d", i).text), 0));
    }
}

SERIES_TEST(a_step_is_replaced_whole_or_not_at_all)
{
    int run = open_series(task, FOLDER, "");
    save_steps(task, run, "1 2");
    CHECK(save_state(task, run, 2, 77));
    int sid = sion_series_begin(run, 2);
    CHECK(write_state(task, sid, 88));
    CHECK(!is_last(task) || sion_reject(sid, "it has diverged"));
    CHECK_FAILS(sion_series_end(run, sid), 0, REJECTED, "it has diverged");
    CHECK(sion_series_close(run));
    CHECK_HOLDS(task, "1 2");
    CHECK_EQ(count_files(FOLDER "/*"), 2);
    CHECK_EQ(restored_with(task, ""), 77);
}

SERIES_TEST(steps_may_have_more_than_ten_digits)
{
    sion_int64 step = 0;
    int run = open_series(task, FOLDER, "keep=1");
    CHECK(save_state(task, run, 0, 1) && save_state(task, run, INT64_MAX, 2));
    CHECK(sion_series_end(run, sion_series_restart(run, &step)));
    CHECK_EQ(step, INT64_MAX);
    CHECK(sion_series_close(run));
    CHECK_EQ(count_files(FOLDER "/*"), 1);
}

SERIES_TEST(foreign_files_are_left_alone)
{
    static const char *const names[] = {"notes.txt",
                                        "step-",
                                        "step-1.sion",
                                        "step--000000001.sion",
                                        "step-00000000001.sion",
                                        "step-0000000001.h5",
                                        "step-0000000001.sion.bak",
                                        "step-0000000001.sion.1",
                                        "step-0000000001.sion~",
                                        "step-99999999999999999999.sion"};
    BY_HAND(task, CHECK(!mkdir(FOLDER, 0755) && !mkdir(file_of(7, "").text, 0755)));
    for (int i = 0; i < COUNT(names); i++)
        BY_HAND(task, save_file(path_of(FOLDER "/%s", names[i]).text, "mine", 4));
    CHECK_EQ(restored_with(task, ""), SION_SERIES_EMPTY);
    run_job(task, "keep=1", "1 2 3");
    CHECK_EQ(count_files(file_of(3, "").text) + count_files(file_of(7, "").text), 2);
    CHECK_EQ(count_files(FOLDER "/*"), COUNT(names) + 2);

    BY_HAND(task, save_file(file_of(0, "").text, "mine", 4));
    run_job(task, "keep=1", "4");
    CHECK_EQ(count_files(file_of(0, "").text) + count_files(file_of(3, "").text), 1);
}

SERIES_TEST(the_words_of_an_open_work_in_a_series)
{
    static const char *const words[] = {"stage=fast", "async",       "posix,nochecksum",
                                        "atomic=no",  "complete=no", "async,stage=fast"};
    BY_HAND(task, CHECK_EQ(mkdir("fast", 0755), 0));
    for (int i = 0; i < COUNT(words); i++) {
        at_case("%s", words[i]);
        struct path mode = path_of("keep=1,files=%d,%s", task->size, words[i]);
        run_job(task, mode.text, path_of("%d %d", 10 * i, 10 * i + 5).text);
        CHECK_EQ(count_files(FOLDER "/*"), task->size);
        CHECK_EQ(count_files("fast/*"), 0);
        CHECK_EQ(restored_with(task, mode.text), 10 * i + 5);
    }
}

SERIES_TEST(without_keys_each_rank_has_a_plain_stream)
{
    enum { SIZE = 3 << 20 };
    char *data = malloc(SIZE);
    memset(data, 'a' + task->rank, SIZE);
    int run = open_series(task, FOLDER, "keyval=no"), sid = sion_series_begin(run, 1);
    CHECK_EQ(sion_fwrite(data, 1, SIZE, sid), SIZE);
    CHECK(sion_series_end(run, sid));
    memset(data, 0, SIZE);
    sid = sion_series_restart(run, NULL);
    CHECK_EQ(sion_fread(data, 1, SIZE, sid), SIZE);
    CHECK(data[0] == 'a' + task->rank && memcmp(data, data + 1, SIZE - 1) == 0);
    CHECK(sion_series_end(run, sid) && sion_series_close(run));
    free(data);
}

SERIES_TEST(what_the_program_writes_to_the_file_has_checksums)
{
    int run = open_series(task, FOLDER, "keyval=no"), sid = sion_series_begin(run, 1);
    CHECK(sion_ensure_free_space(sid, 5) && fputs("mine!", sion_get_fp(sid)) >= 0);
    CHECK(sion_series_end(run, sid) && sion_series_close(run));
    if (task->rank == 0) {
        sid =
            sion_open_rank((char *)file_of(1, "").text, "br,checksum", NULL, NULL, &(int){0}, NULL);
        CHECK(sid >= 0 && sion_close(sid));
    }
}

static int calls, listings;
static _Thread_local bool is_counted; /* the heartbeat is not */

static void count_call(const char *call, int synced)
{
    (void)synced;
    if (is_counted) {
        calls++;
        listings += strstr(call, "scandir") != NULL;
    }
}

static void count_calls_of_commit(const struct task *task, int run, int step)
{
    calls = listings = 0;
    is_counted = true;
    fault_observe(count_call);
    CHECK(save_state(task, run, step, step));
    fault_observe(NULL);
}

SERIES_TEST(a_commit_costs_the_same_however_many_are_kept)
{
    enum { MANY = 5000, FOR_JUDGING = 40 };
    static const char *const modes[] = {"keep=all", "milestone=1", "keep=4990"};
    allow_messages(); /* of the steps that are put there by hand */
    int run = open_series(task, "few", "");
    save_steps(task, run, "1 2 3");
    count_calls_of_commit(task, run, 4);
    int usual = calls;
    CHECK(usual > 0 && sion_series_close(run));

    for (int i = 0; i < COUNT(modes); i++) {
        enter_new_folder();
        run_job(task, modes[i], "0");
        for (int step = 1; task->rank == 0 && step < MANY; step++)
            CHECK_EQ(link(file_of(0, "").text, file_of(step, "").text), 0);
        team_barrier(task);
        run = open_series(task, FOLDER, modes[i]);
        CHECK_EQ(restore(task, run), 0);
        save_steps(task, run, "5000");
        count_calls_of_commit(task, run, 5001);
        at_case("%s: %d calls against %d, %d listings", modes[i], calls, usual, listings);
        CHECK(calls <= usual + FOR_JUDGING && listings == 0);
        CHECK(sion_series_close(run));
        CHECK_EQ(count_files(FOLDER "/*"), i < 2 ? MANY + 2 : 4990);
    }
}

static void count_read(const char *call, int synced)
{
    (void)synced;
    calls += is_counted && strstr(call, "pread");
}

/* A sparse file of that size looks like one whose data has gone to tape. */
SERIES_TEST(an_archived_checkpoint_is_not_read)
{
    int reads[2];
    for (int is_archived = 0; is_archived < 2; is_archived++) {
        enter_new_folder();
        run_job(task, "keep=3", "1 2 3");
        for (int step = 1; is_archived && step <= 2; step++)
            BY_HAND(task, CHECK(!truncate(file_of(step, "").text, 0) &&
                                !truncate(file_of(step, "").text, 5 << 20)));
        int run = open_series(task, FOLDER, "keep=3");
        CHECK_EQ(restore(task, run), 3);
        calls = 0;
        is_counted = true;
        fault_observe(count_read);
        save_steps(task, run, "4");
        fault_observe(NULL);
        reads[is_archived] = calls;
        CHECK(sion_series_close(run));
        CHECK_HOLDS(task, "2 3 4");
    }
    CHECK(task->rank != 0 || reads[1] < reads[0]);
}

/* Comparing each box with all the later ones would take far longer than the test is given. */
SERIES_TEST(a_box_may_be_written_very_often)
{
    enum { TIMES = 100000 };
    int run = open_series(task, FOLDER, "overlaps=any"), sid = sion_series_begin(run, 1);
    for (int state = 1; state <= TIMES; state++)
        write_state(task, sid, state);
    CHECK(sion_series_end(run, sid));
    CHECK_EQ(restore(task, run), TIMES);
    CHECK(sion_series_close(run));
}
