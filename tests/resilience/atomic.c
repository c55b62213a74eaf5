/* Atomic replacement by writers that fail, or do not. */
#include <errno.h>
#include <stdio.h>

#include "../support/fault.h"
#include "replacements.h"
#include "sampling.h"

KIND_TEST(atomic_replacement_leaves_only_the_new_files, ON_SEVERAL_FILES)
{
    for (int i = 0; i < COUNT(replacements); i += on_glusterfs() ? sample_stride(5) : 1) {
        struct replacement r = replacements[i];
        if (r.previous.nfiles > TASKS / kind->threads || r.next.nfiles > TASKS / kind->threads)
            continue;
        at_case("replacement %d", i);
        enter_new_folder();
        write_checkpoint(kind, r.previous);
        write_checkpoint(kind, r.next);
        check_either(kind, CHECKPOINT, &r, true);
        /* At once, while the clients of a distributed file system remember the pending names. */
        r.next.generation = THIRD;
        write_checkpoint(kind, r.next);
        check_either(kind, CHECKPOINT, &r, true);
        CHECK_EQ(count_files("*"), r.next.nfiles);
    }
}

TEAM_TEST(atomic_writers_leave_the_previous_one_readable_until_they_close, ON_SEVERAL_FILES, TASKS)
{
    use_client(task->rank);
    write_sample(task, CHECKPOINT, "bw", 2);
    int sid = open_as(task, writing(task, CHECKPOINT, "bw,atomic", 2));
    CHECK(put_sample(sid, payload_of(SECOND, task->rank), NULL) && sion_flush(sid));
    check_sample(task, CHECKPOINT);

    int reader = open_as(task, reading(CHECKPOINT));
    CHECK_CLOSES(task, sid);
    CHECK(holds_sample(reader, task->rank));
    CHECK_CLOSES(task, reader);
    use_client(0);
}

struct trial {
    const struct checkpoint *checkpoint;
    int victim, nth;
    struct verdict {
        int hit, closed, complete;
    } * verdict;
};

static void write_with_a_fault(const struct task *task)
{
    const struct trial *trial = task->argument;
    team_barrier(task); /* the fault must not hit the start of the team's own threads */
    if (task->rank == trial->victim)
        fault_arm(trial->nth, EIO);
    team_barrier(task);
    struct attempt attempt = try_to_write(task, trial->checkpoint);
    int closed = team_sum(task, attempt.closed);
    CHECK(closed == 0 || closed == TASKS);
    if (task->rank == trial->victim)
        *trial->verdict =
            (struct verdict){fault_disarm() != NULL, attempt.closed, attempt.complete == TASKS};
}

/* Returns whether there was a call number `nth`. */
static bool survives_fault(const struct kind *kind, const struct replacement *r, int victim,
                           int nth)
{
    struct verdict verdict = {0};
    enter_new_folder();
    write_checkpoint(kind, r->previous);
    run_team(kind, TASKS, write_with_a_fault, &(struct trial){&r->next, victim, nth, &verdict});
    at_case("%d to %d files, call %d on task %d", r->previous.nfiles, r->next.nfiles, nth, victim);
    if (!world_sum(verdict.closed)) {
        CHECK_EQ(generation_at(kind, CHECKPOINT), FIRST);
        write_checkpoint(kind, r->next);
        CHECK_EQ(count_files("*"), r->next.nfiles);
    } else if (world_sum(verdict.complete)) {
        CHECK_EQ(generation_at(kind, CHECKPOINT), SECOND);
    }
    return world_sum(verdict.hit);
}

KIND_TEST(a_failed_open_or_close_keeps_the_previous_checkpoint, ON_GENERIC | ON_MPI)
{
    const struct replacement r = {{"bw", 3, FIRST, false}, {"bw,atomic", 2, SECOND, false}};
    allow_messages();
    /* The first tasks of both files. Among threads, a fault hits whichever makes that call. */
    for (int victim = 0; victim < (kind->id & ON_WORLD ? TASKS : 1); victim += 2) {
        int nth = 1;
        while (survives_fault(kind, &r, victim, nth))
            nth = next_in_sample(victim, nth, 16);
        CHECK(nth > 1);
    }
}

static _Atomic int calls_until_renames;

/* Renames the later files of three from one ending to the other. */
static void rename_later_files(const char *from, const char *to)
{
    for (int number = 1; number < 3; number++) {
        char old[64], new[64];
        snprintf(old, sizeof old, CHECKPOINT ".%06d%s", number, from);
        snprintf(new, sizeof new, CHECKPOINT ".%06d%s", number, to);
        REQUIRE(rename(old, new) == 0);
    }
}

static void finish_commit_in_time(const char *call, int synced)
{
    (void)call;
    (void)synced;
    if (--calls_until_renames == 0)
        rename_later_files(".sion-new", "");
}

KIND_TEST(a_commit_may_finish_at_any_call_of_a_reader, ON_GENERIC)
{
    enter_new_folder();
    write_checkpoint(kind, (struct checkpoint){"bw,atomic", 3, FIRST, false});
    calls_until_renames = 0;
    for (int nth = 1; calls_until_renames <= 0; nth++) {
        at_case("call %d", nth);
        rename_later_files("", ".sion-new");
        calls_until_renames = nth;
        fault_observe(finish_commit_in_time);
        CHECK_EQ(generation_at(kind, CHECKPOINT), FIRST);
        fault_observe(NULL);
    }
}
