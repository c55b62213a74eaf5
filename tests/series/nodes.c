/* Two levels: restarts on other nodes, and on other numbers of ranks. */
#include "../parallel/frame/ranks.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "levels.h"

extern int64_t most_fetched_in_series;

static void lose_node(const struct task *task, int node)
{
    BY_HAND(task, CHECK_EQ(rename(path_of("node%d", node).text, path_of("lost%d", node).text), 0));
}

LEVELS_TEST(the_same_nodes_in_any_order_restart_from_their_disks)
{
    for (int shift = 0; shift < task->size; shift++) {
        at_case("shift %d", shift);
        run_without_last_copy(task, "");
        move_to_node((task->rank + shift) % task->size);
        CHECK_EQ(restored_from_levels(task, ""), 2);
        CHECK_EQ(restored_with(task, ""), 2); /* the close has copied it */
        run_levels(task, "keep=1", "3");
        CHECK_HOLDS(task, "3");
        CHECK_NODE_HOLDS("3");
    }
}

LEVELS_TEST(a_lost_node_is_rebuilt_or_the_folder_stands_in)
{
    static const char *const schemes[] = {"", "buddy", "parity"};
    for (int i = 0; i < COUNT(schemes); i++)
        for (int lost = 0; lost < task->size; lost += 2) {
            at_case("\"%s\", node %d", schemes[i], lost);
            run_without_last_copy(task, schemes[i]);
            CHECK_EQ(count_files(FOLDER "/*"), task->size); /* no redundancy is copied */
            lose_node(task, lost);
            CHECK_EQ(restored_from_levels(task, schemes[i]), i ? 2 : 1);
            CHECK_EQ(restored_with(task, ""), i ? 2 : 1);
        }
}

LEVELS_TEST(fresh_nodes_restart_from_the_folder_and_their_work_is_the_newest)
{
    run_without_last_copy(task, "parity");
    move_to_node(10 + task->rank);
    int run = open_levels(task, "parity");
    CHECK_EQ(restore(task, run), 1);
    CHECK(save_state(task, run, 2, 20) && sion_series_close(run));
    move_to_node(task->rank);
    CHECK_EQ(restored_from_levels(task, "parity"), 20);
}

LEVELS_TEST(a_step_that_is_written_again_on_other_disks_leaves_no_old_file)
{
    run_levels(task, "", "8");
    for (int shift = 1; shift <= task->size; shift++) {
        move_to_node((task->rank + shift) % task->size);
        int run = open_levels(task, "");
        CHECK_EQ(restore(task, run), 7 + shift);
        CHECK(save_state(task, run, 8, 8 + shift) && sion_series_close(run));
        CHECK_EQ(count_files("node*/*/step-*"), task->size);
        CHECK_EQ(restored_with(task, ""), 8 + shift);
    }
}

LEVELS_TEST(a_slow_restart_does_not_put_back_a_step_that_the_run_has_left)
{
    run_levels(task, "parity", "1 2");
    lose_node(task, 0);
    int slow = open_levels(task, "parity"), sid = sion_series_restart(slow, NULL);
    CHECK(sion_reject(sid, "not yet") && !sion_series_end(slow, sid));
    CHECK_EQ(restored_with(task, "restart=no"), SION_SERIES_EMPTY);
    CHECK_EQ(restore(task, slow), 1);
    CHECK_EQ(count_files("node0/*/step-0000000001*"), 0);
    CHECK(sion_series_close(slow));
}

LEVELS_TEST(going_back_mends_the_newest_local_checkpoint_to_set_it_aside)
{
    run_without_last_copy(task, "parity");
    BY_HAND(task, CHECK_EQ(unlink(local_file(1, 2).text), 0));
    run_levels(task, "parity,restart=1", "3");
    CHECK_SET_ASIDE(task, 1, "2");
}

LEVELS_TEST(a_node_that_has_missed_a_job_gets_its_file_made_again)
{
    run_levels(task, "parity", "1");
    move_to_node(is_last(task) ? 10 : task->rank);
    run_levels(task, "parity", "2 3");
    BY_HAND(task, CHECK(sion_remove(file_of(3, "").text)));
    move_to_node(task->rank);
    CHECK_EQ(restored_from_levels(task, "parity"), 3);
    CHECK_EQ(restored_with(task, ""), 3);
}

LEVELS_TEST(words_that_can_never_commit_are_refused_at_the_open)
{
    CHECK_FAILS(open_levels(task, "files=1"), -1, USAGE, "different disks");
    CHECK_FAILS(open_series(task, getenv("SION_NODE"), "local=disk"), -1, USAGE, "must share");
    CHECK_FAILS(open_series(task, getenv("SION_NODE"), "stage=."), -1, USAGE, "must share");
    move_to_node(0);
    CHECK_FAILS(open_series(task, FOLDER, "parity"), -1, USAGE, "no checkpoint could be committed");
    CHECK_FAILS(open_series(task, FOLDER, "buddy"), -1, USAGE, "no checkpoint could be committed");
}

LEVELS_TEST(one_that_has_lost_more_than_its_redundancy_makes_up_for_is_not_kept)
{
    static const char *const schemes[] = {"buddy", "parity"};
    for (int i = 0; i < COUNT(schemes); i++)
        for (int lost = 1; lost <= 2; lost++) {
            at_case("%s, %d files", schemes[i], lost);
            enter_new_folder();
            int run = open_series(task, FOLDER, schemes[i]);
            save_steps(task, run, "1 2");
            BY_HAND(task, CHECK_EQ(unlink(file_of(2, ".000001").text), 0));
            if (lost == 2)
                BY_HAND(task,
                        CHECK_EQ(unlink(file_of(2, i ? ".000002" : "_BUDDY_00.000001").text), 0));
            save_steps(task, run, "3");
            CHECK(sion_series_close(run));
            CHECK_HOLDS(task, lost == 2 ? "1 2 3" : "2 3");
        }
}

static int bytes_read(void)
{
    char text[400] = "";
    int fd = open("/proc/self/io", O_RDONLY);
    CHECK(read(fd, text, sizeof text - 1) > 0 && close(fd) == 0);
    return (int)(strtoll(text + strlen("rchar:"), NULL, 10) % INT_MAX);
}

static void save_large(const struct task *task, const char *words, sion_box *box, const char *data)
{
    int run = open_series(task, FOLDER, words), sid = sion_series_begin(run, 1);
    CHECK(sion_box_write(sid, "v", SION_TYPE_INT8, box, data));
    CHECK(sion_series_end(run, sid) && sion_series_close(run));
}

/* Gives how often the step was offered. */
static int restore_large(const struct task *task, const char *words, sion_box *box, char *data)
{
    int run = open_series(task, FOLDER, words), tries = 1;
    sion_int64 step = 0;
    for (int sid; (sid = sion_series_restart(run, &step)) >= 0; tries++) {
        sion_box_read(sid, "v", SION_TYPE_INT8, box, data);
        if (sion_series_end(run, sid))
            break;
    }
    CHECK(step == 1 && data[box->count[0] / 2] == 7 && sion_series_close(run));
    return tries;
}

LEVELS_TEST(a_protected_checkpoint_is_read_once_unless_it_is_damaged)
{
    enum { SHARE = 2 << 20 };
    static const char *const schemes[] = {"buddy", "parity"};
    sion_box box = {1, .shape = {task->size * SHARE}, .start = {task->rank * SHARE},
                    .count = {SHARE}};
    char *data = memset(malloc(SHARE), 7, SHARE);
    for (int i = 0; i < COUNT(schemes); i++) {
        enter_new_folder();
        save_large(task, schemes[i], &box, data);
        int before = bytes_read();
        CHECK_EQ(restore_large(task, "", &box, data), 1);
        CHECK(bytes_read() - before < SHARE * 3 / 2);
        BY_HAND(task, flip_bit(file_of(1, ".000001").text, SHARE / 2));
        CHECK_EQ(restore_large(task, "", &box, data), 2);
        CHECK_EQ(restore_large(task, "", &box, data), 1);
        /* The last rank reads its own file, and sends from it, but does not verify it first. */
        BY_HAND(task, CHECK_EQ(unlink(file_of(1, "").text), 0));
        before = bytes_read();
        CHECK_EQ(restore_large(task, "", &box, data), 1);
        CHECK(!is_last(task) || bytes_read() - before < SHARE * 5 / 2);
    }
    free(data);
}

LEVELS_TEST(damage_does_not_spread_to_what_is_made_for_a_lost_node)
{
    static const char *const schemes[] = {"buddy=2", "parity=2"};
    for (int i = 0; i < COUNT(schemes); i++)
        for (int lost = 0; lost < task->size; lost++)
            for (int other = 1; other < task->size; other++) {
                int damaged = (lost + other) % task->size;
                struct task owner = {.rank = damaged, .size = task->size};
                at_case("%s, node %d lost and %d damaged", schemes[i], lost, damaged);
                run_without_last_copy(task, schemes[i]);
                BY_HAND(task, CHECK(damage_cell_in(local_file(damaged, 2).text,
                                                   (int)box_of(&owner).start[0], 2)));
                lose_node(task, lost);
                CHECK_EQ(restored_from_levels(task, schemes[i]), 2);
            }
}

LEVELS_TEST(a_restart_that_reads_nothing_rebuilds_no_file_from_damaged_redundancy)
{
    enum { SHARE = 1 << 20 };
    static const char *const schemes[] = {"buddy=2", "parity=2"};
    static const char *const damaged[] = {"_BUDDY_00.000001", "_PARITY_00"};
    sion_box box = {1, .shape = {task->size * SHARE}, .start = {task->rank * SHARE},
                    .count = {SHARE}};
    char *data = memset(malloc(SHARE), 7, SHARE);
    for (int i = 0; i < COUNT(schemes); i++) {
        enter_new_folder();
        save_large(task, schemes[i], &box, data);
        BY_HAND(task, flip_bit(file_of(1, damaged[i]).text, SHARE / 4));
        BY_HAND(task, CHECK_EQ(unlink(file_of(1, ".000001").text), 0));
        int run = open_series(task, FOLDER, "");
        CHECK(sion_series_end(run, sion_series_restart(run, &(sion_int64){0})));
        CHECK(sion_series_close(run));
        CHECK_EQ(restore_large(task, "", &box, data), 1);
    }
    free(data);
}

static void flip_one_bit(const char *path, int64_t at, int bit)
{
    unsigned char byte = 0;
    int fd = open(path, O_RDWR);
    CHECK_EQ(pread(fd, &byte, 1, at), 1);
    byte ^= 1 << bit;
    CHECK(pwrite(fd, &byte, 1, at) == 1 && close(fd) == 0);
}

/* The fields of the header, and the trailer up to its checksums. The tests of single containers
 * sweep the rest. */
LEVELS_TEST(a_flipped_bit_in_any_header_or_stamp_is_survived)
{
    static const char *const files[][2] = {{"buddy", ""},          {"buddy", ".000002"},
                                           {"buddy", "_BUDDY_00"}, {"parity", ""},
                                           {"parity", ".000001"},  {"parity", "_PARITY_00"}};
    enum { OF_TRAILER = 104, BITS = 8 * (PREFIX_AT + OF_TRAILER) };
    for (int i = 0; i < COUNT(files); i++) {
        enter_new_folder();
        run_job(task, files[i][0], "1 2");
        struct path file = file_of(2, files[i][1]);
        int64_t trailer = landmarks_of(file.text).trailer;
        BY_HAND(task, copy_file(file.text, "sound"));
        for (int nth = i; nth < BITS; nth += is_full_run() ? 1 : 37) {
            int64_t at = nth / 8 < PREFIX_AT ? nth / 8 : trailer + nth / 8 - PREFIX_AT;
            at_case("%s, byte %d, bit %d", file.text, (int)at, nth % 8);
            BY_HAND(task, (copy_file("sound", file.text), flip_one_bit(file.text, at, nth % 8)));
            CHECK_EQ(restored_with(task, "quiet"), 2);
        }
    }
}

/* The last rank stays out. Gives the state, on the others. */
static int restored_by_two(const struct task *task, const char *words)
{
    MPI_Comm comm;
    int state = 0;
    MPI_Comm_split(comm_of(task), is_last(task), task->rank, &comm);
    struct task fewer = *task;
    fewer.size--;
    fewer.group = &comm;
    if (!is_last(task))
        state = restored_from_levels(&fewer, words);
    MPI_Comm_free(&comm);
    return team_sum(task, state) / fewer.size;
}

LEVELS_TEST(fewer_ranks_restart_from_what_they_can_reach)
{
    static const char *const schemes[] = {"", "buddy", "parity"};
    for (int i = 0; i < COUNT(schemes); i++) {
        at_case("\"%s\"", schemes[i]);
        run_without_last_copy(task, schemes[i]);
        lose_node(task, task->size - 1);
        CHECK_EQ(restored_by_two(task, schemes[i]), i ? 2 : 1);
        CHECK_EQ(restored_with(task, ""), i ? 2 : 1);
    }
}

LEVELS_TEST(more_ranks_restart_from_the_disk_of_one)
{
    const struct task alone = {.size = 1};
    BY_HAND(task, (run_levels(&alone, "", "1 2"), CHECK(sion_remove(file_of(2, "").text))));
    CHECK_EQ(restored_from_levels(task, ""), 2);
    CHECK_HOLDS(task, "1 2");
}

LEVELS_TEST(ranks_that_fail_for_different_reasons_stop_together)
{
    run_levels(task, "", "1 2");
    int run = open_levels(task, ""), sid = sion_series_restart(run, NULL);
    sion_box box = box_of(task);
    double wrong_type[CELLS];
    if (task->rank == 0)
        CHECK(!sion_box_read(sid, "u", SION_TYPE_FLOAT64, &box, wrong_type));
    else
        CHECK(sion_reject(sid, "another mesh"));
    CHECK(!sion_series_end(run, sid));
    CHECK_FAILS(sion_series_restart(run, NULL), -1, USAGE, "no damage");
    CHECK(sion_series_close(run));
}

LEVELS_TEST(fewer_ranks_restart_from_a_large_checkpoint_that_has_lost_a_node)
{
    int64_t usual = most_fetched_in_series;
    most_fetched_in_series = 0;
    run_without_last_copy(task, "parity");
    lose_node(task, task->size - 1);
    CHECK_EQ(restored_by_two(task, "parity"), 2);
    most_fetched_in_series = usual;
}
