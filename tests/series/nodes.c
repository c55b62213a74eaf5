/* Two levels: restarts on other nodes, and on other numbers of ranks. */
#include "../parallel/frame/ranks.h"

#include <unistd.h>

#include "levels.h"

extern int64_t redundancy_most_fetched;

/* Step 1 is on both levels, and step 2 only on the nodes. */
static void run_and_miss_a_copy(const struct task *task, const char *words)
{
    enter_new_folder();
    move_to_node(task->rank);
    run_levels(task, words, "1 2");
    BY_HAND(task, CHECK(sion_remove(file_of(2, "").text)));
}

static void lose_node(const struct task *task, int node)
{
    BY_HAND(task, CHECK_EQ(rename(path_of("node%d", node).text, path_of("lost%d", node).text), 0));
}

LEVELS_TEST(the_same_nodes_in_any_order_restart_from_their_disks)
{
    for (int shift = 0; shift < task->size; shift++) {
        at_case("shift %d", shift);
        run_and_miss_a_copy(task, "");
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
            run_and_miss_a_copy(task, schemes[i]);
            CHECK_EQ(count_files(FOLDER "/*"), task->size); /* no redundancy is copied */
            lose_node(task, lost);
            CHECK_EQ(restored_from_levels(task, schemes[i]), i ? 2 : 1);
            CHECK_EQ(restored_with(task, ""), i ? 2 : 1);
        }
}

LEVELS_TEST(fresh_nodes_restart_from_the_folder_and_their_work_is_the_newest)
{
    run_and_miss_a_copy(task, "parity");
    move_to_node(10 + task->rank);
    int run = open_levels(task, "parity");
    CHECK_EQ(restore(task, run), 1);
    CHECK(save_state(task, run, 2, 20) && sion_series_close(run));
    move_to_node(task->rank);
    CHECK_EQ(restored_from_levels(task, "parity"), 20);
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
        run_and_miss_a_copy(task, schemes[i]);
        lose_node(task, task->size - 1);
        CHECK_EQ(restored_by_two(task, schemes[i]), i ? 2 : 1);
        CHECK_EQ(restored_with(task, ""), i ? 2 : 1);
    }
}

LEVELS_TEST(more_ranks_restart_from_the_disk_of_one)
{
    const struct task alone = {.size = 1};
    BY_HAND(task, (run_levels(&alone, "", "1"), CHECK(sion_remove(file_of(1, "").text))));
    CHECK_EQ(restored_from_levels(task, ""), 1);
    CHECK_HOLDS(task, "1");
}

LEVELS_TEST(ranks_that_fail_for_different_reasons_go_on_together)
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
    int state = restore(task, run);
    CHECK(state > 0 && team_sum(task, state) == state * task->size);
    CHECK(sion_series_close(run));
}

LEVELS_TEST(a_large_checkpoint_is_not_fetched_whole_by_every_rank)
{
    sion_int64 usual = redundancy_most_fetched, u[CELLS];
    sion_box whole = {.ndims = 1, .shape = {CELLS}, .count = {CELLS}};
    for (int is_large = 0; is_large < 2; is_large++)
        for (int shift = 0; shift < 2; shift++) {
            at_case("large %d, shift %d", is_large, shift);
            redundancy_most_fetched = is_large ? 1 : usual;
            run_and_miss_a_copy(task, "");
            move_to_node((task->rank + shift) % task->size);
            int run = open_levels(task, ""), sid = sion_series_restart(run, NULL);
            sion_box own = box_of(task);
            CHECK(sion_box_read(sid, "u", SION_TYPE_INT64, &own, u));
            const struct task mirrored = {.rank = task->size - 1 - task->rank, .size = task->size};
            CHECK_EQ(read_state(&mirrored, sid), 2);
            CHECK_EQ(sion_box_read(sid, "u", SION_TYPE_INT64, &whole, u), !is_large);
            CHECK(!is_large || strstr(sion_last_error(), "use sion_coll_box_read"));
            CHECK_EQ(sion_series_end(run, sid), !is_large);
            CHECK(sion_series_close(run));
        }
    redundancy_most_fetched = 1;
    run_and_miss_a_copy(task, "parity");
    lose_node(task, task->size - 1);
    CHECK_EQ(restored_by_two(task, "parity"), 2);
    redundancy_most_fetched = usual;
}
