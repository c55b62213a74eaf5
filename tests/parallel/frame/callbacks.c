/* Every callback is one meeting: all members post their arguments, work on each other's, and part.
 * Those whose result the library must ignore return 1 on odd ranks. */
#include "callbacks.h"

enum operation { SUM, CREATE, FREE, BARRIER, BCAST, GATHER, SCATTER, COLLECT, DISTRIBUTE };

struct call {
    enum operation operation;
    int type, n, root;
    void *mine, *all;
    struct place place;
};

void group_init(struct group *group, int size)
{
    group->size = size;
    CHECK_EQ(pthread_barrier_init(&group->barrier, NULL, (unsigned)size), 0);
}

static void meet(struct member *member, const struct call *call)
{
    struct group *group = member->group;
    CHECK(pthread_equal(pthread_self(), member->runner->thread));
    member->runner->callbacks += call->operation != SUM;
    group->calls[member->rank] = call;
    pthread_barrier_wait(&group->barrier);
    const struct call *first = group->calls[0];
    if (!CHECK(call->operation == first->operation && call->type == first->type &&
               call->root == first->root && call->root >= 0 && call->root < group->size))
        abort();
}

static int part(struct member *member)
{
    pthread_barrier_wait(&member->group->barrier);
    return member->rank % 2;
}

int group_sum(struct member *member, int value)
{
    struct call call = {.operation = SUM, .n = value};
    int sum = 0;
    meet(member, &call);
    for (int rank = 0; rank < member->group->size; rank++)
        sum += member->group->calls[rank]->n;
    part(member);
    return sum;
}

static struct member *unused_member(struct runner *runner)
{
    for (int i = 0; i < MAX_GROUPS; i++)
        if (!runner->locals[i].group)
            return &runner->locals[i];
    abort();
}

/* Like MPI_Comm_split, this makes a sound group even of slots that do not add up. */
static void join(struct member *member, const struct group *global, int own, struct place place)
{
    const struct call *first = NULL;
    int size = 0;
    member->rank = 0;
    for (int rank = 0; rank < global->size; rank++) {
        const struct call *other = global->calls[rank];
        if (other->place.file != place.file)
            continue;
        size++;
        member->rank +=
            other->place.slot == place.slot ? rank < own : other->place.slot < place.slot;
        if (!first || other->place.slot < first->place.slot)
            first = other;
    }
    if (!first)
        abort();
    member->group = &((struct member *)first->mine)->led;
    if (member->rank == 0)
        group_init(member->group, size);
}

static int create_group(void **local, void *global, int grank, int gsize, int lrank, int lsize,
                        int filenumber, int numfiles)
{
    struct member *parent = global;
    struct runner *runner = parent->runner;
    struct member *member = unused_member(runner);
    struct call call = {CREATE, .mine = member, .place = {filenumber, lrank, lsize, numfiles}};
    CHECK(!*local && grank == parent->rank && gsize == parent->group->size);
    meet(parent, &call);
    if (filenumber >= 0 && !runner->refuses_groups) {
        join(member, parent->group, parent->rank, call.place);
        member->runner = runner;
        runner->groups_made++;
        runner->last_group = call.place;
        *local = member;
    }
    part(parent);
    return runner->refuses_groups;
}

static int free_group(void *local)
{
    struct member *member = local;
    struct call call = {.operation = FREE};
    meet(member, &call);
    int result = part(member);
    if (member->rank == 0)
        CHECK_EQ(pthread_barrier_destroy(&member->group->barrier), 0);
    member->group = NULL;
    member->runner->groups_freed++;
    return result;
}

static int barrier(void *group)
{
    struct call call = {.operation = BARRIER};
    meet(group, &call);
    return part(group);
}

/* Each member copies its own share from or to the root. */
static int transfer(struct member *member, struct call call)
{
    meet(member, &call);
    const struct call *root = member->group->calls[call.root];
    CHECK(call.type == _SION_INT32 || call.type == _SION_INT64);
    CHECK_EQ(call.n, root->n);

    size_t width = call.type == _SION_INT64 ? 8 : 4, size = width * (size_t)call.n;
    size_t before = 0, total = 0;
    for (int rank = 0; call.operation != BCAST && rank < member->group->size; rank++) {
        if (rank == member->rank)
            before = total;
        total += width * (size_t)member->group->calls[rank]->n;
    }
    if (size > 0 && !(call.operation == BCAST && root == &call)) {
        uintptr_t mine = (uintptr_t)call.mine, all = (uintptr_t)root->all;
        CHECK(mine + size <= all || all + total <= mine);
        char *share = (char *)root->all + before;
        if (call.operation == GATHER)
            memmove(share, call.mine, size);
        else
            memmove(call.mine, share, size);
    }
    return part(member);
}

static int bcast(void *data, void *group, int type, int n, int root)
{
    return transfer(group, (struct call){BCAST, type, n, root, .mine = data, .all = data});
}

/* Real clients register versions of these two that have never been run, and are wrong. */
static int never_to_be_called(void *mine, void *all, void *group, int type, int *counts, int n,
                              int root)
{
    (void)mine, (void)all, (void)group, (void)type, (void)counts, (void)n, (void)root;
    CHECK(!"gathervr or scattervr was called");
    abort();
}

static int gather(void *mine, void *all, void *group, int type, int n, int root)
{
    return transfer(group, (struct call){GATHER, type, n, root, .mine = mine, .all = all});
}

static int scatter(void *all, void *mine, void *group, int type, int n, int root)
{
    return transfer(group, (struct call){SCATTER, type, n, root, .mine = mine, .all = all});
}

int register_required(int api, int which)
{
    switch (which) {
    case 0:
        return sion_generic_register_create_local_commgroup_cb(api, create_group);
    case 1:
        return sion_generic_register_free_local_commgroup_cb(api, free_group);
    case 2:
        return sion_generic_register_barrier_cb(api, barrier);
    case 3:
        return sion_generic_register_bcastr_cb(api, bcast);
    case 4:
        return sion_generic_register_gatherr_cb(api, gather);
    case 5:
        return sion_generic_register_scatterr_cb(api, scatter);
    case 6:
        return sion_generic_register_gathervr_cb(api, never_to_be_called);
    default:
        return sion_generic_register_scattervr_cb(api, never_to_be_called);
    }
}

struct relay {
    int collector, first, last, sid;
    sion_int64 fsblksize;
    int (*write)(const void *, sion_int64 *, int);
    int (*read)(void *, sion_int64 *, int);
};

/* The collector works through a sender's data a block at a time, as a client with a buffer does. */
static int serve(const struct relay *relay, const struct call *sender)
{
    const sion_int64 *spec = sender->all;
    int failed = 0;
    for (sion_int64 done = 0; done < spec[1]; done += relay->fsblksize) {
        sion_int64 left = spec[1] - done;
        sion_int64 piece[2] = {spec[0] + done, left < relay->fsblksize ? left : relay->fsblksize};
        char *bytes = (char *)sender->mine + done;
        failed |= relay->write ? relay->write(bytes, piece, relay->sid)
                               : relay->read(bytes, piece, relay->sid);
    }
    return failed;
}

static int relay_data(struct member *member, void *data, sion_int64 *spec, int spec_len,
                      const struct relay *relay)
{
    struct call call = {relay->write ? COLLECT : DISTRIBUTE, .n = relay->collector, .mine = data,
                        .all = spec};
    int failed = 0;
    CHECK_EQ(spec_len, 2);
    meet(member, &call);
    if (member->rank != relay->collector)
        CHECK(relay->first <= member->rank && member->rank <= relay->last);
    else
        for (int sender = relay->first; sender <= relay->last; sender++) {
            CHECK_EQ(member->group->calls[sender]->n, relay->collector);
            failed |= serve(relay, member->group->calls[sender]);
        }
    part(member);
    spec[0] = spec[1] = -2; /* a callback may overwrite it */
    return failed;
}

static int collect(const void *data, sion_int64 *spec, int spec_len, sion_int64 fsblksize,
                   void *group, int collector, int first, int last, int sid,
                   int process(const void *, sion_int64 *, int))
{
    struct relay relay = {collector, first, last, sid, fsblksize, .write = process};
    return relay_data(group, (void *)data, spec, spec_len, &relay);
}

static int distribute(void *data, sion_int64 *spec, int spec_len, sion_int64 fsblksize, void *group,
                      int collector, int first, int last, int sid,
                      int process(void *, sion_int64 *, int))
{
    struct relay relay = {collector, first, last, sid, fsblksize, .read = process};
    return relay_data(group, data, spec, spec_len, &relay);
}

/* In the order in which SIONlib 1.7.6 overlooks them. */
void register_packing(int api, int capability(void *group))
{
    CHECK_EQ(sion_generic_register_get_capability_cb(api, capability), 1);
    CHECK_EQ(sion_generic_register_gather_and_execute_cb(api, collect), 1);
    CHECK_EQ(sion_generic_register_execute_and_scatter_cb(api, distribute), 1);
}
