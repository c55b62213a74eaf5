/* Atomic replacement by writers that are killed. */
#include "killing.h"
#include "replacements.h"
#include "sampling.h"

enum { MAX_STATES = 64, ONE_IN = 16 };

static void kill_writer(const struct kind *kind, const struct replacement *r, struct death *death)
{
    enter_new_folder();
    write_checkpoint(kind, r->previous);
    run_until_death(death, kind, TASKS, write_generation, &r->next);
}

static void check_a_clean_successor(const struct kind *kind)
{
    write_checkpoint(kind, (struct checkpoint){"bw,atomic", 2, FOURTH, false});
    CHECK_EQ(generation_at(kind, CHECKPOINT), FOURTH);
    CHECK_EQ(count_files("*"), 2);
}

static void kill_everywhere(const struct kind *kind, const struct replacement *r, unsigned seed)
{
    int kept = 0;
    for (struct death death = {.one_in = ONE_IN, .seed = seed}; next_death(&death, TASKS);) {
        at_case("%d files to %d of %s, call %d of task %d", r->previous.nfiles, r->next.nfiles,
                r->next.mode, death.nth, death.victim);
        kill_writer(kind, r, &death);
        kept += check_either(kind, CHECKPOINT, r, !death.happened) == r->previous.generation;
        check_a_clean_successor(kind);
    }
    CHECK(kept > 0);
}

KIND_TEST(a_killed_atomic_writer_leaves_a_whole_checkpoint, ON_GENERIC)
{
    for (int i = on_glusterfs(); i < COUNT(replacements);
         i += (on_glusterfs() ? 3 : 1) * sample_stride(3))
        kill_everywhere(kind, &replacements[i], i);
}

KIND_TEST(a_killed_collective_or_mapped_writer_leaves_a_whole_checkpoint,
          ON_PACKING_GENERIC | ON_MAPPED_GENERIC)
{
    const struct replacement r = {{"bw", 3, FIRST, false},
                                  {"bw,atomic,collective,collsize=2", 2, SECOND, false}};
    kill_everywhere(kind, &r, kind->id);
}

static void kill_successor_everywhere(const struct kind *kind, const struct replacement *r,
                                      struct death first)
{
    /* Task 0 alone: the others do nothing with what a predecessor left. */
    for (struct death second = {.one_in = ONE_IN, .seed = first.nth}; next_death(&second, 1);) {
        at_case("call %d of task %d, then call %d", first.nth, first.victim, second.nth);
        kill_writer(kind, r, &first);
        struct replacement again = {{.generation = generation_at(kind, CHECKPOINT)},
                                    {"bw,atomic", 2 + second.nth % 2, THIRD, false}};
        run_until_death(&second, kind, TASKS, write_generation, &again.next);
        check_either(kind, CHECKPOINT, &again, !second.happened);
        /* Two sets of files, and a second name for the old file 0. */
        CHECK(count_files("*") <= 2 * r->next.nfiles + 1);
        check_a_clean_successor(kind);
    }
}

KIND_TEST(two_killed_writers_in_a_row_leave_a_whole_checkpoint, ON_GENERIC)
{
    const struct replacement r = {{"bw", 2, FIRST, false}, {"bw,atomic", 3, SECOND, false}};
    uint64_t states[MAX_STATES];
    int nstates = 0;
    /* Once for each set of names that the first can leave. */
    for (struct death first = {.one_in = 4};
         next_death(&first, TASKS) && CHECK(nstates < MAX_STATES);) {
        kill_writer(kind, &r, &first);
        states[nstates] = hash_of_names("*");
        int same = 0;
        while (states[same] != states[nstates])
            same++;
        if (same == nstates) {
            nstates++;
            kill_successor_everywhere(kind, &r, first);
        }
    }
    CHECK(nstates > 2);
}
