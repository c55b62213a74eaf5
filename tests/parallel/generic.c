/* Apis, callbacks and groups of the generic interface. frame/callbacks.c checks each single call.
 */
#include "frame/callbacks.h"

enum { ON_CALLBACKS = ON_GENERIC | ON_PACKING_GENERIC };

static int open_with(int api, const struct task *task, int rank, struct place place)
{
    struct opening o = writing(task, "generic", "bw", 1);
    return sion_generic_paropen(api, o.name, o.mode, &o.chunksize, &o.fsblksize,
                                &runner_of(task)->global, rank, task->size, &place.file,
                                &place.nfiles, &place.slot, &place.size, NULL, NULL);
}

static char *no_name(const char *fname, int filenumber)
{
    (void)fname;
    (void)filenumber;
    return NULL;
}

TEAM_TEST(an_api_needs_all_required_callbacks_once, ON_GENERIC, 1)
{
    const struct place alone = {0, 0, 1, 1};
    CHECK_REFUSED_WITH(sion_generic_create_api(NULL), -1, "", "");
    for (int missing = 0; missing < REQUIRED_CALLBACKS; missing++) {
        at_case("without callback %d", missing);
        int api = sion_generic_create_api("partial");
        for (int which = REQUIRED_CALLBACKS - 1; which >= 0; which--)
            CHECK(which == missing || register_required(api, which) == 1);
        CHECK_REFUSED_WITH(open_with(api, task, 0, alone), -1, "generic", "callback");
        CHECK_EQ(register_required(api, missing), 1);
        CHECK_EQ(register_required(api, missing), 0);
        CHECK_REFUSED_WITH(open_with(api, task, -1, alone), -1, "generic", "");
        CHECK_REFUSED_WITH(open_with(api, task, 1, alone), -1, "generic", "");
        CHECK_CLOSES(task, open_with(api, task, 0, alone));

        CHECK_EQ(sion_generic_register_get_multi_filename_cb(api, no_name), 0);
        CHECK_EQ(sion_generic_register_get_multi_filename_cb(api, no_name), -1);
        CHECK_REFUSED_WITH(open_with(api, task, 0, alone), -1, "generic", "");

        CHECK_EQ(sion_generic_free_api(api), 1);
        CHECK_EQ(sion_generic_free_api(api), 0);
        CHECK_EQ(register_required(api, missing), 0);
        CHECK_EQ(sion_generic_register_get_multi_filename_cb(api, no_name), -1);
        CHECK_EQ(open_with(api, task, 0, alone), -1);
    }
}

static void check_one_group(const struct task *task, struct opening o, struct place place)
{
    const struct runner *runner = runner_of(task);
    int made = runner->groups_made, sid = open_as(task, o);
    CHECK(runner->groups_made == made + 1 && runner->groups_freed == made);
    CHECK(memcmp(&runner->last_group, &place, sizeof place) == 0);

    int callbacks = runner->callbacks;
    if (strchr(o.mode, 'w'))
        CHECK(put_sample(sid, task->rank, NULL) && sion_flush(sid));
    else
        CHECK(holds_sample(sid, task->rank));
    CHECK_EQ(runner->callbacks, callbacks);
    CHECK_CLOSES(task, sid);
    CHECK(runner->groups_made == made + 1 && runner->groups_freed == made + 1);
}

TEAM_TEST(an_open_makes_one_group_and_its_close_frees_it, ON_CALLBACKS, 5)
{
    /* In the last layout, task 0 is neither first in its file nor in file 0. */
    const int colours[] = {1, 0, 1, 0, 1}, keys[] = {2, 1, 1, 0, 0};
    const struct opening layouts[] = {
        writing(task, "one", "bw", 1),
        writing(task, "two", "bw", 2),
        {"shuffled", "bw", 0, 1000, BLOCK, colours, keys, .fp = NULL},
    };
    for (const struct opening *o = layouts; o < layouts + COUNT(layouts); o++) {
        at_case("%s", o->name);
        check_one_group(task, *o, place_of(task, o));
        check_one_group(task, reading(o->name), place_of(task, o));
    }
}

TEAM_TEST(a_group_that_one_task_cannot_make_fails_the_open_on_all, ON_GENERIC, 3)
{
    struct runner *runner = runner_of(task);
    runner->refuses_groups = task->rank == 1;
    CHECK_REFUSED_WITH(open_as(task, writing(task, "no group", "bw", 3)), -1, "no group", "group");
    runner->refuses_groups = false;
    /* Freeing is collective, so when a member lacks its group the others' stay with the client. */
    runner->groups_made = runner->groups_freed;
    write_sample(task, "afterwards", "bw", 3);
}

TEAM_TEST(places_that_do_not_add_up_are_refused_on_all_tasks, ON_GENERIC, 3)
{
    const struct place flaws[] = {{0, 1, 3, 1},  {0, 3, 3, 1}, {0, -1, 3, 1}, {1, 2, 3, 1},
                                  {-1, 2, 3, 1}, {0, 2, 4, 1}, {0, 2, 3, 0}};
    for (int i = 0; i < COUNT(flaws); i++) {
        at_case("flaw %d", i);
        struct place place = task->rank == 2 ? flaws[i] : (struct place){0, task->rank, 3, 1};
        CHECK_REFUSED_WITH(open_with(runner_of(task)->api, task, task->rank, place), -1, "generic",
                           "");
    }
}

TEAM_TEST(without_the_packing_callbacks_a_handle_is_plain_and_says_so, ON_GENERIC, 4)
{
    allow_messages();
    int sid = open_as(task, writing(task, "unpacked", "bw,collective,cmerge,collsize=4", 1));
    CHECK_EQ(sion_bytes_avail_in_chunk(sid), rounded_up(sample_request(task->rank)));
    CHECK(put_sample(sid, task->rank, NULL));
    CHECK_CLOSES(task, sid);
    CHECK(was_printed("unpacked"));
    check_sample(task, "unpacked");
}

static int even_ranks_may_collect(void *group)
{
    return ((struct member *)group)->rank % 2 ? MAY_NOT_COLLECT : MAY_COLLECT;
}

TEAM_TEST(a_task_that_may_not_collect_joins_the_group_before_it, ON_GENERIC, 4)
{
    if (task->rank == 0)
        register_packing(runner_of(task)->api, even_ranks_may_collect);
    team_barrier(task);
    int sid = open_as(task, writing(task, "pairs", "bw,collective,collsize=1", 1));
    CHECK_EQ(sion_bytes_avail_in_chunk(sid), ((int[]){300, 468, 500, 780})[task->rank]);
    CHECK(put_sample(sid, task->rank, NULL));
    CHECK_CLOSES(task, sid);
    check_sample(task, "pairs");
}

TEAM_TEST(a_plain_open_takes_at_most_16_callbacks, ON_GENERIC, 6)
{
    const struct runner *runner = runner_of(task);
    for (int i = 0; i < 4; i++) {
        int before = runner->callbacks;
        int sid = open_as(task, i % 2 ? reading("few") : writing(task, "few", "bw", 1 + i));
        at_case("open %d: %d callbacks", i, runner->callbacks - before);
        CHECK(runner->callbacks - before <= 16);
        CHECK(i % 2 || put_sample(sid, task->rank, NULL));
        CHECK_CLOSES(task, sid);
    }
}

/* 15 move data, and two make and free the local group. */
TEAM_TEST(writing_one_file_takes_17_callbacks, ON_GENERIC, 6)
{
    int before = runner_of(task)->callbacks;
    write_sample(task, "few", "bw", 1);
    CHECK_EQ(runner_of(task)->callbacks - before, 17);
}
