/* An append that dies at any system call keeps what was stored and not cut. */
#include "../resilience/killing.h"
#include "history.h"

struct scene {
    const char *name;
    const char *first_mode; /* NULL for a container of the corpus */
    const char *mode;
    int nfiles;
};

static struct history kept[MAX_TASKS];

/* Task 1 cuts its stream, and the others leave theirs whole. */
static void append(const struct task *task)
{
    const struct scene *scene = task->argument;
    int sid = open_as(task, writing(task, scene->name, scene->mode, scene->nfiles));
    if (sid < 0 || (task->rank == 1 && !sion_truncate(sid, (sion_int64)kept[1].length)) ||
        !extend(sid, &kept[task->rank], 9, 900) || !sion_flush(sid) ||
        !extend(sid, &kept[task->rank], 10, 900) || !task->kind->close(sid))
        abort();
}

static int set_up(const struct scene *scene)
{
    struct recipe recipe = {.ntasks = 2};
    if (scene->first_mode) {
        int sid = open_streams(scene->name, scene->first_mode, recipe.ntasks, scene->nfiles);
        for (int task = 0; task < recipe.ntasks; task++)
            CHECK(select_stream(sid, task) && put_sample(sid, task, NULL));
        CHECK(sion_close(sid));
    } else {
        CHECK(recipe_named(scene->name, &recipe));
        copy_from_corpus(scene->name);
    }
    int sid = open_serially(scene->name);
    for (int task = 0; task < recipe.ntasks; task++) {
        CHECK(select_stream(sid, task));
        kept[task].length = sion_fread(kept[task].bytes, 1, MAX_HISTORY, sid);
    }
    kept[1].length /= 3;
    CHECK(sion_close(sid));
    return recipe.ntasks;
}

KIND_TEST(a_killed_append_loses_nothing_that_was_stored, ON_GENERIC)
{
    static const struct scene scenes[] = {
        {"summed", "bw", "ba", 1},
        {"two", "bw", "ba", 2},
        {"bare", "bw,nochecksum", "ba,nochecksum", 2},
        {"mixed", "bw", "ba,nochecksum", 1},
        {"basic.sion", NULL, "ba", 1},
        {"format4.sion", NULL, "ba,nochecksum", 1},
        {"big-endian-format3.sion", NULL, "ba", 2},
    };
    allow_messages();
    for (const struct scene *scene = scenes; scene < scenes + COUNT(scenes); scene++) {
        int ntasks = set_up(scene);
        for (struct death death = {0}; next_death(&death, ntasks); set_up(scene)) {
            at_case("%s, call %d of task %d", scene->name, death.nth, death.victim);
            run_until_death(&death, kind, ntasks, append, scene);
            CHECK(sion_repair(scene->name, "", NULL, NULL) >= 0);
            int sid = open_serially(scene->name);
            for (int task = 0; task < ntasks; task++)
                CHECK(starts_with(sid, task, &kept[task]));
            CHECK(sion_close(sid));
        }
    }
}
