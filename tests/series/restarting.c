/* Which checkpoint a restart takes, and what happens if it cannot. */
#include <errno.h>
#include <unistd.h>

#include "../support/fault.h"
#include "simulation.h"

static void check_passed_over(const struct task *task, int step, const char *reason)
{
    allow_messages();
    team_barrier(task);
    CHECK(was_printed(path_of("passes over step %d: ", step).text));
    CHECK(was_printed(reason));
}

SERIES_TEST(an_empty_series_leaves_the_step_alone)
{
    sion_int64 step = 5;
    int run = open_series(task, "several/new/folders/", NULL);
    for (int i = 0; i < 2; i++)
        CHECK_EQ(sion_series_restart(run, &step), SION_SERIES_EMPTY);
    CHECK_EQ(step, 5);
    save_steps(task, run, "1");
    CHECK(sion_series_close(run));
    CHECK_EQ(count_files("several/new/folders/step-0000000001.sion"), 1);
}

SERIES_TEST(the_word_restart_picks_a_step)
{
    run_job(task, "keep=all", "0 1 2 3");
    CHECK_EQ(restored_with(task, "restart=0"), 0);
    CHECK_EQ(restored_with(task, "restart=1"), 1);
    CHECK_EQ(restored_with(task, "restart=yes"), 3);
    CHECK_FAILS(restored_with(task, "restart=9"), NONE_USABLE, NOT_FOUND, "step 9");
    BY_HAND(task, damage_cell(2, 2));
    CHECK_FAILS(restored_with(task, "restart=2"), NONE_USABLE, DAMAGED, "checksum");
    CHECK_HOLDS(task, "0 1 2 3");
}

SERIES_TEST(a_damaged_checkpoint_is_passed_over)
{
    run_job(task, "", "1 2");
    BY_HAND(task, damage_cell(2, 2));
    CHECK_EQ(restored_with(task, ""), 1);
    check_passed_over(task, 2, "checksum");
}

SERIES_TEST(a_truncated_checkpoint_is_passed_over)
{
    run_job(task, "", "1 2");
    struct landmarks marks = landmarks_of(file_of(2, "").text);
    const int64_t lengths[] = {marks.table, marks.table / 2, 100, 3, 0};
    for (int i = 0; i < COUNT(lengths); i++) {
        at_case("%d bytes", (int)lengths[i]);
        BY_HAND(task, CHECK_EQ(truncate(file_of(2, "").text, lengths[i]), 0));
        CHECK_EQ(restored_with(task, ""), 1);
        CHECK_FAILS(restored_with(task, "restart=2"), NONE_USABLE, DAMAGED, file_of(2, "").text);
    }
    check_passed_over(task, 2, file_of(2, "").text);
}

SERIES_TEST(an_unclosed_checkpoint_is_passed_over)
{
    run_job(task, "", "1");
    BY_HAND(task, kill_writer(start_writer("atomic=no", 2)));
    CHECK_EQ(restored_with(task, ""), 1);
    check_passed_over(task, 2, "sionrepair");
    CHECK_FAILS(restored_with(task, "restart=2"), NONE_USABLE, UNCLOSED, "sionrepair");
    run_job(task, "keep=1", "3");
    CHECK_HOLDS(task, "3");
    CHECK_SET_ASIDE(task, 1, "2");
}

SERIES_TEST(a_checkpoint_with_a_hole_is_not_committed_or_else_refused)
{
    sion_box box = box_of(task);
    box.count[0] -= is_last(task);
    run_job(task, "", "1");
    for (int checked = 1; checked >= 0; checked--) {
        int run = open_series(task, FOLDER, checked ? "keep=1" : "complete=no");
        CHECK_EQ(restore(task, run), 1);
        int sid = sion_series_begin(run, 2);
        CHECK(sion_box_write(sid, "u", SION_TYPE_INT64, &box, (sion_int64[CELLS]){0}));
        CHECK_EQ(sion_series_end(run, sid), !checked);
        CHECK(!checked || sion_last_cause() == SION_CAUSE_REJECTED);
        CHECK(sion_series_close(run));
        CHECK_HOLDS(task, checked ? "1" : "1 2");
    }
    CHECK_EQ(restored_with(task, ""), NONE_USABLE);
    CHECK_WARNED(task, "no task wrote");
    CHECK_EQ(restored_with(task, "restart=1"), 1);
}

static void reject_next(const struct task *task, int run, int expected)
{
    sion_int64 step = -1;
    int sid = sion_series_restart(run, &step);
    CHECK_EQ(step, expected);
    CHECK(!is_last(task) || sion_reject(sid, "100%s wrong"));
    CHECK_FAILS(sion_series_end(run, sid), 0, REJECTED, "100%s wrong");
    check_passed_over(task, expected, "100%s wrong");
}

SERIES_TEST(those_that_were_passed_over_are_set_aside)
{
    run_job(task, "keep=all", "1 2 3 4");
    int run = open_series(task, FOLDER, "keep=2");
    reject_next(task, run, 4);
    reject_next(task, run, 3);
    CHECK_EQ(restore(task, run), 2);
    save_steps(task, run, "5");
    CHECK_HOLDS(task, "2 5");
    CHECK_SET_ASIDE(task, 1, "3 4");
    CHECK(sion_series_close(run));
}

SERIES_TEST(a_program_that_reads_an_older_one_too_goes_on_from_the_newest)
{
    run_job(task, "", "1 2");
    int run = open_series(task, FOLDER, "");
    CHECK_EQ(restore(task, run), 2);
    CHECK_EQ(restore(task, run), 1);
    save_steps(task, run, "3");
    CHECK(sion_series_close(run));
    CHECK_EQ(count_files(FOLDER "/*"), 2);
}

SERIES_TEST(a_job_with_the_wrong_input_changes_nothing)
{
    sion_box other = {.ndims = 1, .shape = {CELLS / 2}, .count = {CELLS / 2}};
    sion_int64 u[CELLS] = {0}, step = 0;
    int run = open_series(task, FOLDER, ""), sid = sion_series_begin(run, 1);
    CHECK(sion_box_write(sid, "u", SION_TYPE_INT64, &other, u) && sion_series_end(run, sid));
    save_steps(task, run, "2");
    CHECK(sion_series_close(run));

    allow_messages();
    run = open_series(task, FOLDER, "");
    while ((sid = sion_series_restart(run, &step)) >= 0) {
        sion_coll_box_read(sid, "u", SION_TYPE_INT64, &other, u);
        CHECK(!sion_series_end(run, sid));
    }
    CHECK_FAILS(sid, -1, USAGE, "the input that wrote this one");
    CHECK_EQ(step, 2);
    CHECK_EQ(sion_series_begin(run, 3), -1);
    CHECK_EQ(restore(task, run), 2);
    CHECK(sion_series_close(run));
    CHECK_HOLDS(task, "1 2");
}

/* Each call of the restart fails in turn. */
SERIES_TEST(a_failure_that_may_pass_never_leads_to_an_older_step)
{
    static const int errors[] = {EIO, EACCES, ETIMEDOUT, ENOMEM};
    static const char *const schemes[] = {"", "files=3,buddy"};
    allow_messages();
    for (int i = 0; i < (task->size > 1 ? 2 : 1); i++) {
        int nth = 1, refusals = 0;
        enter_new_folder();
        run_job(task, schemes[i], "1 2");
        for (bool hit = true; hit; nth += is_full_run() || task->size == 1 ? 1 : 5 + 12 * i) {
            at_case("\"%s\", call %d", schemes[i], nth);
            int run = open_series(task, FOLDER, "");
            fault_arm(task->rank == nth % task->size ? nth : 0, errors[nth / 3 % COUNT(errors)]);
            int state = restore(task, run);
            hit = team_sum(task, fault_disarm() != NULL) || nth < 50;
            refusals += state == NONE_USABLE;
            CHECK_EQ(state == NONE_USABLE ? restore(task, run) : state, 2);
            CHECK(sion_series_close(run));
        }
        CHECK(refusals > 0);
    }
}

SERIES_TEST(a_failed_read_through_a_duplicate_fails_the_end)
{
    enum { LARGE = 3 << 20 }; /* so that the open does not come across the damage */
    sion_box whole = {.ndims = 1, .shape = {LARGE}, .count = {LARGE}};
    char *v = calloc(LARGE, 1);
    allow_messages();
    run_job(task, "", "1");
    int run = open_series(task, FOLDER, "");
    CHECK_EQ(restore(task, run), 1);
    int sid = sion_series_begin(run, 2);
    CHECK((task->rank || sion_box_write(sid, "v", SION_TYPE_INT8, &whole, v)) &&
          sion_series_end(run, sid));
    BY_HAND(task, flip_bit(file_of(2, "").text, 500000));

    sid = sion_series_restart(run, NULL);
    int copy = sion_dup(sid, SION_DUP_ALL, 0, 0), late = sion_dup(copy, SION_DUP_ALL, 0, 0);
    CHECK(!is_last(task) || !sion_box_read(copy, "v", SION_TYPE_INT8, &whole, v));
    sion_dedup(copy);
    CHECK_FAILS(sion_series_end(run, sid), 0, DAMAGED, "checksum");

    /* One that outlasts its checkpoint has no say in the next. */
    sid = sion_series_restart(run, NULL);
    CHECK(!sion_box_read(late, "v", SION_TYPE_INT8, &whole, v));
    sion_dedup(late);
    CHECK_EQ(read_state(task, sid), 1);
    CHECK(sion_series_end(run, sid) && sion_series_close(run));
    free(v);
}

SERIES_TEST(nothing_is_written_or_pruned_unless_one_is_restored)
{
    run_job(task, "keep=all", "1 2 3");
    for (int step = 1; step <= 3; step++)
        BY_HAND(task, damage_cell(step, step));
    uint64_t before = hash_of_files(FOLDER "/*");
    int run = open_series(task, FOLDER, "keep=1");
    CHECK_FAILS(sion_series_begin(run, 4), -1, USAGE, "restart=no");
    for (int i = 0; i < 2; i++)
        CHECK_FAILS(restore(task, run), NONE_USABLE, DAMAGED, "no usable checkpoint");
    CHECK_FAILS(sion_series_begin(run, 4), -1, USAGE, "restart=no");
    CHECK(sion_series_close(run));
    CHECK_EQ(hash_of_files(FOLDER "/*"), before);
}

enum { WRONG_READS = 7, WRONG_WRITES = 5 };

static bool read_wrongly(int sid, sion_box box, int way)
{
    sion_int64 u[CELLS];
    box.shape[0] += way == 0;
    switch (way) {
    case 0:
        return sion_box_read(sid, "u", SION_TYPE_INT64, &box, u);
    case 1:
        return sion_box_read(sid, "u", SION_TYPE_FLOAT64, &box, u);
    case 2:
        return sion_box_read(sid, "absent", SION_TYPE_INT64, &box, u);
    case 3:
        return sion_box_read(sid, "u", SION_TYPE_INT64, &box, NULL);
    case 4:
        return sion_array_read(sid, "absent", box.start, NULL, box.count, NULL, u);
    case 5:
        return sion_fread(NULL, 1, 1, sid);
    default:
        return sion_fwrite_key(u, 1, 1, 1, sid);
    }
}

static bool write_wrongly(int sid, sion_box box, int way)
{
    sion_int64 u[CELLS] = {0};
    box.start[0] = CELLS;
    switch (way) {
    case 0:
        return sion_box_write(sid, "v", SION_TYPE_INT64, &box, u);
    case 1:
        return sion_list_write(sid, "v", SION_TYPE_INT64, -1, u);
    case 2:
        return sion_attr_write(sid, NULL, "time", SION_TYPE_INT64, 1, NULL);
    case 3:
        return sion_fwrite_key(NULL, 1, 1, 1, sid);
    default:
        return sion_fread_key(u, 1, 1, 1, sid);
    }
}

SERIES_TEST(a_refused_transfer_on_one_rank_rejects_the_checkpoint)
{
    run_job(task, "", "1");
    for (int way = 0; way < WRONG_READS; way++) {
        at_case("read %d", way);
        int run = open_series(task, FOLDER, ""), sid = sion_series_restart(run, NULL);
        CHECK(!is_last(task) || !read_wrongly(sid, box_of(task), way));
        CHECK_FAILS(sion_series_end(run, sid), 0, REJECTED, file_of(1, "").text);
        CHECK_EQ(sion_series_restart(run, NULL), -1);
        CHECK(strstr(sion_last_error(), "no damage"));
        CHECK(sion_series_close(run));
    }
    int run = open_series(task, FOLDER, "keep=1");
    CHECK_EQ(restore(task, run), 1);
    for (int way = 0; way < WRONG_WRITES; way++) {
        at_case("write %d", way);
        int sid = sion_series_begin(run, 2);
        CHECK(write_state(task, sid, 2));
        CHECK(!is_last(task) || !write_wrongly(sid, box_of(task), way));
        CHECK_FAILS(sion_series_end(run, sid), 0, REJECTED, file_of(2, "").text);
    }
    CHECK(sion_series_close(run));
    CHECK_HOLDS(task, "1");
}

SERIES_TEST(a_query_that_finds_nothing_rejects_no_checkpoint)
{
    int type, ndims;
    sion_int64 values[SION_MAX_DIMS];
    allow_messages();
    run_job(task, "", "1");
    int run = open_series(task, FOLDER, ""), sid = sion_series_restart(run, NULL);
    CHECK_EQ(sion_array_inquire(sid, "absent", &type, &ndims, values), 0);
    CHECK(!sion_array_name(sid, 1));
    CHECK_EQ(sion_box_count(sid, "absent"), 0);
    CHECK_EQ(sion_box_inquire(sid, "u", CELLS, &(sion_box){0}, &type), 0);
    CHECK_EQ(sion_attr_read(sid, NULL, "absent", SION_TYPE_INT64, 1, values), -1);
    CHECK_EQ(sion_attr_read(sid, "absent", "unit", SION_TYPE_INT64, 1, values), -1);
    CHECK(!sion_attr_name(sid, "u", 0, &type));
    CHECK_EQ(sion_fread_key(values, 99, 1, 1, sid), 0);
    CHECK_EQ(read_state(task, sid), 1);
    CHECK(sion_series_end(run, sid));
    CHECK(sion_series_close(run));
}

/* The frame fails a test that prints anything. */
SERIES_TEST(a_quiet_series_prints_nothing)
{
    CHECK_EQ(open_series(task, FOLDER, "keep=0,quiet"), -1);
    run_job(task, "", "1 2");
    BY_HAND(task, (damage_cell(1, 1), CHECK_EQ(truncate(file_of(2, "").text, 0), 0)));
    int run = open_series(task, FOLDER, "quiet");
    CHECK_EQ(restore(task, run), NONE_USABLE);
    CHECK_EQ(sion_last_cause(), SION_CAUSE_DAMAGED);
    CHECK_EQ(sion_series_begin(run, 3), -1);
    CHECK(strstr(sion_last_error(), "restart=no"));
    CHECK(sion_series_close(run));
}
