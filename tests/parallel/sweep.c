/* Fails each system call and allocation in turn, in one process, from open to close. Where tasks
 * are threads, the fault hits whichever of them makes that call. */
#include <errno.h>

#include "../resilience/sampling.h"
#include "../support/fault.h"
#include "frame/sample.h"

/* The packing callbacks make no difference to a handle that is not packed. */
enum { TASKS = 4, ONE_IN = 8, ON_PLAIN = ON_ALL & ~ON_PACKING_GENERIC };

struct scenario {
    const char *mode;
    int nfiles, kinds;
    bool raw;
};

struct outcome {
    bool opened, transferred, closed;
};

static struct outcome attempt(const struct task *task, const struct scenario *s, const char *name)
{
    FILE *fp = NULL;
    bool writes = strchr(s->mode, 'w');
    struct opening o = writes ? writing(task, name, s->mode, s->nfiles) : reading(name);
    char *file = NULL;
    o.fp = s->raw ? &fp : NULL;
    o.file = &file;
    int sid = open_as(task, o);
    struct outcome outcome = {.opened = sid >= 0};
    if (outcome.opened) {
        outcome.transferred =
            writes ? put_sample(sid, task->rank, fp) : holds_sample(sid, task->rank);
        outcome.closed = task->kind->close(sid) == 1;
        free(file);
    }
    return outcome;
}

static void check_all_data(const struct task *task, const struct scenario *s, const char *name)
{
    if (!strstr(s->mode, "cmerge")) {
        check_sample(task, name);
        return;
    }
    char data[8192];
    int sid = open_as(task, reading(name));
    int length = (int)sion_fread(data, 1, sizeof data, sid);
    CHECK_EQ(team_sum(task, length - sample_length(task->rank)), 0);
    CHECK_CLOSES(task, sid);
}

/* Returns whether there was a call number `nth`. */
static bool survives(const struct task *task, const struct scenario *s, int victim, int nth)
{
    char name[32] = "source";
    bool writes = strchr(s->mode, 'w');
    if (writes)
        snprintf(name, sizeof name, "%d-%d-%d", (int)(s - (const struct scenario *)task->argument),
                 victim, nth);
    at_case("%s, %d files, call %d on task %d", s->mode, s->nfiles, nth, victim);

    team_barrier(task);
    if (task->rank == victim)
        fault_arm(nth, ENOSPC);
    team_barrier(task);
    struct outcome mine = attempt(task, s, name);
    int opened = team_sum(task, mine.opened);
    const char *call = task->rank == victim ? fault_disarm() : NULL;
    bool hit = team_sum(task, call != NULL);
    int transferred = team_sum(task, mine.transferred), closed = team_sum(task, mine.closed);

    CHECK(opened == 0 || opened == TASKS);
    CHECK(closed == 0 || closed == TASKS);
    CHECK(hit || (transferred == TASKS && closed == TASKS));
    if (!mine.closed)
        check_message(name, strstr(sion_last_error(), "memory") ? "" : strerror(ENOSPC), __FILE__,
                      __LINE__);
    else if (writes && transferred == TASKS)
        check_all_data(task, s, name);
    else if (writes && call) /* only a write that was refused whole leaves a sound container */
        CHECK(strstr(call, "alloc"));
    return hit;
}

static void sweep(const struct task *task)
{
    for (const struct scenario *s = task->argument; s->mode; s++) {
        if (!(s->kinds & task->kind->id))
            continue;
        if (!strchr(s->mode, 'w'))
            write_sample(task, "source", strstr(s->mode, "keyval") ? "bw,keyval" : "bw", s->nfiles);
        unsigned seed = TASKS * (s - (const struct scenario *)task->argument) + 64 * task->kind->id;
        /* The first of all, the first of a later file, and one that leads nothing. */
        for (int victim = 0; victim < TASKS; victim += victim ? 1 : 2) {
            int nth = 1;
            while (survives(task, s, victim, nth))
                nth = next_in_sample(seed + victim, nth, ONE_IN);
            CHECK(nth > 1);
            if (!(task->kind->id & ON_WORLD))
                break;
        }
    }
}

KIND_TEST(any_call_may_fail_and_all_tasks_agree_on_the_outcome, ON_ALL)
{
    static const struct scenario scenarios[] = {
        {"bw", 1, ON_PLAIN, false},
        {"bw", 2, ON_PLAIN, true},
        {"bw,posix,keyval", 2, ON_PLAIN, false},
        {"bw,collective,collsize=2", 2, ON_PACKING, false},
        {"bw,collective,cmerge,collsize=4", 1, ON_PACKING, false},
        {"br", 1, ON_PLAIN, true},
        {"br,keyval", 2, ON_PLAIN, false},
        {NULL, 0, 0, false},
    };
    allow_messages();
    run_team(kind, TASKS, sweep, scenarios);
}
