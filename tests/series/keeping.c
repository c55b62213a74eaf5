/* Which checkpoints a series keeps, and what it leaves alone. */
#include <fcntl.h>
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
    run_afresh(task, "keep=all", "1 2 3 4 5");
    CHECK_HOLDS(task, "1 2 3 4 5");
    run_afresh(task, "keep=1,milestone=2", "6 7 9");
    CHECK_HOLDS(task, "2 4 6 9");
    run_afresh(task, "", "10 11");
    CHECK_HOLDS(task, "10 11");
    run_afresh(task, path_of("keep=1,files=%d", task->size).text, "12 13");
    CHECK_EQ(count_files(FOLDER "/*"), task->size);
}

SERIES_TEST(the_newest_is_the_one_written_last)
{
    run_afresh(task, "", "30 20 10");
    CHECK_HOLDS(task, "10 20");
    /* As copying the folder may do. */
    BY_HAND(task,
            CHECK_EQ(utimensat(AT_FDCWD, file_of(10, "").text, (struct timespec[2]){0}, 0), 0));
    CHECK_EQ(restored_with(task, ""), 10);
}

SERIES_TEST(a_file_from_the_future_does_not_stay_the_newest)
{
    const struct timespec times[2] = {{0}, {.tv_sec = time(NULL) + 1000000}};
    run_afresh(task, "", "1");
    BY_HAND(task, CHECK(!truncate(file_of(1, "").text, 0) &&
                        !utimensat(AT_FDCWD, file_of(1, "").text, times, 0)));
    run_afresh(task, "keep=1", "3 2");
    CHECK_HOLDS(task, "2");
}

SERIES_TEST(a_step_is_replaced_whole_or_not_at_all)
{
    int run = open_series(task, FOLDER, "");
    save_steps(task, run, "1 2");
    CHECK(save_state(task, run, 1, 77));
    int sid = sion_series_begin(run, 1);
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
    run_afresh(task, "keep=1", "1 2 3");
    CHECK_EQ(count_files(file_of(3, "").text) + count_files(file_of(7, "").text), 2);
    CHECK_EQ(count_files(FOLDER "/*"), COUNT(names) + 2);
}

SERIES_TEST(the_words_of_an_open_work_in_a_series)
{
    static const char *const words[] = {"stage=fast", "async",       "posix,nochecksum",
                                        "atomic=no",  "complete=no", "async,stage=fast"};
    BY_HAND(task, CHECK_EQ(mkdir("fast", 0755), 0));
    for (int i = 0; i < COUNT(words); i++) {
        at_case("%s", words[i]);
        struct path mode = path_of("keep=1,files=%d,%s", task->size, words[i]);
        run_afresh(task, mode.text, path_of("%d %d", 10 + i, 20 + i).text);
        CHECK_EQ(count_files(FOLDER "/*"), task->size);
        CHECK_EQ(count_files("fast/*"), 0);
        CHECK_EQ(restored_with(task, mode.text), 20 + i);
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

static int calls, listings;

static void count_call(const char *call, int synced)
{
    (void)synced;
    calls++;
    listings += strstr(call, "scandir") != NULL;
}

SERIES_TEST(one_rank_lists_ten_thousand_checkpoints_in_linear_time)
{
    enum { MANY = 10000, CALLS_FOR_EACH = 15, OTHER_CALLS = 200 };
    run_afresh(task, "", "0");
    for (int step = 1; task->rank == 0 && step < MANY; step++)
        CHECK_EQ(link(file_of(0, "").text, file_of(step, "").text), 0);
    team_barrier(task);

    fault_observe(count_call);
    run_afresh(task, path_of("keep=1,files=%d", task->size).text, "10000");
    fault_observe(NULL);
    at_case("%d calls, %d listings", calls, listings);
    CHECK(listings <= (task->rank == 0 ? 4 : 0));
    /* For the open, the end and the removal. */
    CHECK(calls <= OTHER_CALLS + (task->rank == 0 ? 3 * CALLS_FOR_EACH * MANY : 0));
    CHECK_HOLDS(task, "10000");
}
