/* Teams of pthreads behind the generic interface. All of a team share one api. */
#include "callbacks.h"

static int anyone_may_collect(void *group)
{
    (void)group;
    return MAY_COLLECT;
}

static void *start(void *argument)
{
    struct runner *runner = argument;
    runner->thread = pthread_self();
    perform(&runner->task);
    CHECK_EQ(runner->groups_freed, runner->groups_made);
    return NULL;
}

static void run(struct task team)
{
    int api = sion_generic_create_api("pthreads");
    if (team.kind->id == ON_PACKING_GENERIC)
        register_packing(api, anyone_may_collect);
    for (int which = 0; which < REQUIRED_CALLBACKS; which++)
        CHECK_EQ(register_required(api, which), 1);

    struct group all;
    struct runner runners[MAX_TASKS];
    pthread_t threads[MAX_TASKS];
    group_init(&all, team.size);
    for (team.rank = 0; team.rank < team.size; team.rank++) {
        struct runner *runner = team.group = &runners[team.rank];
        *runner = (struct runner){team, .api = api, .global = {&all, runner, .rank = team.rank}};
        if (pthread_create(&threads[team.rank], NULL, start, runner) != 0)
            abort();
    }
    for (int rank = 0; rank < team.size; rank++)
        CHECK_EQ(pthread_join(threads[rank], NULL), 0);
    CHECK_EQ(pthread_barrier_destroy(&all.barrier), 0);
    CHECK_EQ(sion_generic_free_api(api), 1);
}

static int sum(const struct task *task, int value)
{
    return group_sum(&runner_of(task)->global, value);
}

static int open_plain(const struct task *task, struct opening *o)
{
    struct runner *runner = runner_of(task);
    struct place place = place_of(task, o);
    bool placed = place.file >= 0;
    int sid = sion_generic_paropen(runner->api, o->name, o->mode, &o->chunksize, &o->fsblksize,
                                   &runner->global, task->rank, task->size, &place.file,
                                   &place.nfiles, placed ? &place.slot : NULL,
                                   placed ? &place.size : NULL, o->fp, o->file);
    o->nfiles = place.nfiles;
    o->number = task->rank;
    if (sid >= 0)
        CHECK_EQ(place.file, runner->last_group.file);
    return sid;
}

static int open_mapped(const struct task *task, struct opening *o, struct claims *c)
{
    struct runner *runner = runner_of(task);
    int groups = runner->groups_made;
    int sid = sion_generic_paropen_mapped(
        runner->api, (char *)o->name, o->mode, &o->nfiles, &runner->global, task->rank, task->size,
        &c->count, &c->ranks, &c->sizes, &c->files, &c->slots, &o->fsblksize, o->fp);
    CHECK_EQ(runner->groups_made, groups);
    return sid;
}

AT_START(generic)
{
    static const struct kind plain = {"generic",
                                      ON_GENERIC,
                                      1,
                                      run,
                                      sum,
                                      .open = open_plain,
                                      .reinit = sion_generic_parreinit,
                                      .close = sion_generic_parclose};
    static const struct kind mapped = {"mapped generic",
                                       ON_MAPPED_GENERIC,
                                       1,
                                       run,
                                       sum,
                                       .open = open_own_stream,
                                       .open_mapped = open_mapped,
                                       .close = sion_generic_parclose_mapped};
    static struct kind packing;
    packing = plain;
    packing.name = "packing generic";
    packing.id = ON_PACKING_GENERIC;
    register_kind(&plain);
    register_kind(&packing);
    register_kind(&mapped);
}
