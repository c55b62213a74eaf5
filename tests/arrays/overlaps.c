/* With `complete`, tasks whose boxes overlap must have stored the same values there. */
#include "../support/fault.h"
#include "format/codec.h"
#include "grid.h"

enum { SIDE = 8, TASKS = 4, STALE = -99 };

static int open_with(const struct task *task, const char *words)
{
    struct path mode = path_of("bw,keyval,complete%s", words);
    return open_as(task,
                   writing(task, "state", mode.text, task->size > task->kind->threads ? 2 : 1));
}

static bool write_element(int sid, int side, int row, int column, int32_t value)
{
    sion_box box = patch(side, row, 1, column, 1);
    return sion_box_write(sid, "u", GRID_TYPE, &box, &value);
}

/* A task's columns of the grid, and the first of the next task's. They lie within a halo that
 * differs from task to task. With `stale`, the last element of the box is wrong. */
static bool write_columns(int sid, int side, int rank, bool stale)
{
    sion_box box = share(side, 1, TASKS, rank);
    box.count[1] += rank < TASKS - 1;
    box.memory_start[1] = 1;
    box.memory_shape[0] = side;
    int64_t width = box.memory_shape[1] = box.count[1] + 2;
    int32_t *data = malloc(side * width * sizeof *data);
    REQUIRE(data);
    for (int64_t i = 0; i < side * width; i++) {
        int64_t column = i % width - 1;
        bool in_halo = column < 0 || column == box.count[1];
        data[i] = (int32_t)(in_halo ? -rank : i / width * side + box.start[1] + column + 1);
    }
    if (stale)
        data[side * width - 2] = STALE;
    bool written = sion_box_write(sid, "u", GRID_TYPE, &box, data);
    free(data);
    return written;
}

static void check_grid_is_stored(const struct task *task, int side)
{
    team_barrier(task);
    int sid = open_serially("state");
    CHECK(reads_grid(sion_box_read, sid, "u", share(side, 0, 1, 0)) && sion_close(sid));
    team_barrier(task);
}

#define CHECK_REJECTED(task, sid, text)                                                            \
    CHECK_FAILS((task)->kind->close(sid), failed_close(task), REJECTED, text)

static void check_shared_columns(const struct task *task, const char *words)
{
    at_case("%s", words);
    int sid = open_with(task, words);
    CHECK(write_columns(sid, 60, task->rank, task->rank == 1));
    CHECK_REJECTED(task, sid,
                   "not complete: array u: tasks 1 and 2 overlap with different values somewhere "
                   "from element [0][30] to [59][30]; fix the boxes, or say overlaps=any");
    sid = open_with(task, words);
    CHECK(write_columns(sid, 60, task->rank, false));
    CHECK_CLOSES(task, sid);
    check_grid_is_stored(task, 60);
}

TEAM_TEST(shared_elements_must_be_equal_whatever_the_other_words, ON_ALL, TASKS)
{
    static const char *const words[] = {"",          ",atomic",     ",async",         ",posix",
                                        ",checksum", ",nochecksum", ",endianness=big"};
    for (int i = 0; i < COUNT(words); i++)
        check_shared_columns(task, words[i]);
}

TEAM_TEST(shared_elements_must_be_equal_with_collectors_and_buddies, ON_MPI | ON_PACKING_GENERIC,
          TASKS)
{
    check_shared_columns(task, ",collsize=3");
    check_shared_columns(task, ",collsize=3,cmerge");
    check_shared_columns(task, ",buddy");
}

TEAM_TEST(shared_elements_must_be_equal_with_parity, ON_MPI, TASKS)
{
    CHECK_EQ(setenv("SION_NODE", task->rank >= TASKS / 2 ? "second" : "first", 1), 0);
    check_shared_columns(task, ",parity=1");
    CHECK_EQ(unsetenv("SION_NODE"), 0);
}

TEAM_TEST(the_word_any_lets_the_higher_task_win, ON_ALL, TASKS)
{
    int sid = open_with(task, ",overlaps=any");
    CHECK(write_columns(sid, SIDE, task->rank, task->rank < TASKS - 1));
    CHECK_CLOSES(task, sid);
    check_grid_is_stored(task, SIDE);
}

TEAM_TEST(the_last_value_of_each_task_counts, ON_ALL, TASKS)
{
    int sid = open_with(task, ",atomic");
    CHECK(write_element(sid, SIDE, 2, 3, STALE - task->rank));
    CHECK(write_grid(sid, "u", share(SIDE, 0, 1, 0)));
    CHECK(write_element(sid, SIDE, task->rank, 5, STALE));
    CHECK(write_grid(sid, "u", patch(SIDE, 0, TASKS, 4, 2)));
    CHECK_CLOSES(task, sid);

    sid = open_with(task, ",atomic");
    CHECK(task->rank == 1 || write_grid(sid, "u", share(SIDE, 0, 1, 0)));
    CHECK(task->rank || write_element(sid, SIDE, 2, 3, STALE));
    CHECK_REJECTED(task, sid, "tasks 0 and 2 overlap with different values at element [2][3];");
    check_grid_is_stored(task, SIDE);
}

TEAM_TEST(any_one_copy_of_a_replicated_record_may_be_the_wrong_one, ON_ALL, TASKS)
{
    sion_box box = {1, {2}, .count = {2}};
    for (int wrong = 0; wrong <= TASKS; wrong++) {
        at_case("task %d", wrong);
        int sid = open_with(task, "");
        CHECK(write_grid(sid, "a", share(SIDE, 0, 1, 0)));
        CHECK(sion_box_write(sid, "r", SION_TYPE_RECORD(3), &box,
                             task->rank == wrong ? "abcdeF" : "abcdef"));
        if (wrong < TASKS)
            CHECK_REJECTED(task, sid, path_of("r: tasks 0 and %d", wrong ? wrong : 1).text);
        else
            CHECK_CLOSES(task, sid);
    }
}

TEAM_TEST(values_are_compared_bit_for_bit, ON_ALL, 2)
{
    sion_box box = {1, {1}, .count = {1}};
    int sid = open_with(task, "");
    CHECK(sion_box_write(sid, "x", SION_TYPE_FLOAT64, &box, &(double){__builtin_nan("")}));
    CHECK_CLOSES(task, sid);
    sid = open_with(task, "");
    CHECK(sion_box_write(sid, "x", SION_TYPE_FLOAT64, &box, &(double){task->rank ? -0.0 : 0.0}));
    CHECK_REJECTED(task, sid, "at element [0]");
}

TEAM_TEST(a_mapped_writer_answers_for_the_tasks_that_it_has, ON_MAPPED, 2)
{
    for (int stale = 0; stale < 2; stale++) {
        /* The root has no stream, and the other member has all. */
        struct claims claims = {task->rank ? TASKS : 0, (int[]){2, 0, 3, 1},
                                (sion_int64[]){300, 300, 300, 300}, (int[]){1, 0, 1, 0},
                                (int[]){0, 0, 1, 1}};
        struct opening opening = writing(task, "state", "bw,keyval,complete", 2);
        int sid = task->kind->open_mapped(task, &opening, &claims);
        for (int rank = 0; task->rank && rank < TASKS; rank++)
            CHECK(select_stream(sid, rank) && write_columns(sid, SIDE, rank, stale && !rank));
        if (stale)
            CHECK_REJECTED(task, sid, "tasks 0 and 1");
        else
            CHECK_CLOSES(task, sid);
    }
}

static int write_serially(const char *mode, int side, int stale_task)
{
    int sid = open_streams("f", mode, TASKS, 2);
    for (int rank = 0; rank < TASKS; rank++)
        CHECK(select_stream(sid, rank) && write_columns(sid, side, rank, rank == stale_task));
    return sid;
}

/* Each box takes several slices and compressed runs. */
SERIAL_TEST(large_boxes_are_compared_to_their_ends)
{
    static const char *const modes[] = {"bw,keyval,complete", "bw,keyval,complete,stage=.",
                                        "bw,keyval,complete,compress=lz4"};
    int side = 1000;
    for (int i = 0; i < COUNT(modes) - (codec_check_built(LZ4) != 0); i++)
        for (int stale = 0; stale < 2; stale++) {
            at_case("%s", modes[i]);
            error_forget();
            int sid = write_serially(modes[i], side, -1);
            for (int rank = 0; rank < 2; rank++)
                CHECK(select_stream(sid, rank) && write_grid(sid, "u", share(side, 0, 1, 0)));
            CHECK(select_stream(sid, 2) && write_columns(sid, side, 2, stale));
            if (stale)
                CHECK_FAILS(sion_close(sid), 0, REJECTED, "tasks 0 and 2");
            else
                CHECK(sion_close(sid) && sion_close(open_serially("f")));
        }
}

SERIAL_TEST(files_that_the_writer_does_not_keep_open_are_compared_too)
{
    enum { FILES = 100 };
    sion_int64 sizes[FILES];
    int ranks[FILES];
    for (int rank = 0; rank < FILES; rank++) {
        sizes[rank] = BLOCK;
        ranks[rank] = rank;
    }
    int sid = sion_open("f", "bw,keyval,complete", &(int){FILES}, &(int){FILES},
                        &(sion_int64 *){sizes}, &(sion_int32){BLOCK}, &(int *){ranks}, NULL);
    for (int rank = 0; rank < FILES; rank++)
        CHECK(select_stream(sid, rank) && write_element(sid, 1, 0, 0, rank == 90));
    CHECK_FAILS(sion_close(sid), 0, REJECTED, "tasks 0 and 90");
}

SERIAL_TEST(only_the_overlaps_are_read_back)
{
    int side = 1024, row = 4; /* KiB */
    for (int shared = 0; shared < 2; shared++) {
        sion_int64 *sizes = (sion_int64[]){4 << 20, 4 << 20};
        int sid = sion_open("f", "bw,keyval,complete", &(int){2}, &(int){1}, &sizes,
                            &(sion_int32){BLOCK}, &(int *){(int[]){0, 1}}, NULL);
        CHECK(write_grid(sid, "u", patch(side, 0, side / 2 + 16 * shared, 0, side)));
        CHECK(select_stream(sid, 1) && write_grid(sid, "u", share(side, 0, 2, 1)));
        int before = kib_read();
        CHECK(sion_close(sid));
        CHECK_EQ((kib_read() - before) / row, shared * 2 * 16);
    }
}

SERIAL_TEST(too_many_crossings_are_refused_with_the_way_out)
{
    int side = 2000, sid = open_streams("f", "bw,keyval,complete", 2, 1);
    for (int axis = 0; axis < 2; axis++)
        for (int i = 0; i < side; i++)
            REQUIRE(select_stream(sid, axis) && write_grid(sid, "u", share(side, axis, side, i)));
    CHECK_FAILS(sion_close(sid), 0, REJECTED,
                "too many ways to be compared; fix the boxes, or say");
}

SERIAL_TEST(no_failing_call_lets_a_difference_through)
{
    allow_messages();
    for (int nth = 1, struck = true; struck; nth++) {
        at_case("call %d", nth);
        int sid = write_serially("bw,keyval,atomic,complete", SIDE, 1);
        fault_arm(nth, EIO);
        CHECK(!sion_close(sid));
        struck = fault_disarm() != NULL;
        CHECK(struck || nth > 1);
        CHECK(struck || sion_last_cause() == SION_CAUSE_REJECTED);
        CHECK_EQ(count_files("f"), 0);
    }
}
