/* The exchange through a client's callbacks. They offer only rooted collectives, so the root
 * gathers all messages, sorts them by addressee and scatters them.
 *
 * The variable-length callbacks are never used: real clients register versions that are wrong. So
 * every member's share of a gather or scatter has the same size. An exchange starts with one of
 * each, which carry the first bytes of everybody's messages, and usually that is all. For the rest,
 * the root gives orders, one segment at a time: a gather or a scatter for all members, or a
 * broadcast from or for one, whichever ends in fewer steps. */
#include "team/callbacks.h"

#include "sion_const.h"

enum {
    FIRST_BYTES = 1 * KiB,
    SEGMENT = 64 * KiB, /* on the stack, so that a member with no memory can take part */
};

/* The root's memory for the shares of one gather or scatter, unless the members are too many. */
#define SHARES_BYTES (16 * MiB)

enum step { DONE, GATHER, FROM_MEMBER, SCATTER, TO_MEMBER, FAILED };

struct order {
    int32_t step, is_last;
    int32_t member; /* who sends, receives or has failed */
    int32_t size;   /* of a share, in bytes */
};

/* A share of the first gather, and of the first scatter. */
struct report {
    int64_t failed;
    struct maxima maxima;
    int64_t size; /* of all the messages from this member, or for it */
    struct order order;
    char bytes[FIRST_BYTES];
};

/* One member's messages at the root: what has come from it, and then what is to go to it. */
struct queue {
    struct buffer bytes;
    int64_t size, done;
};

struct exchange {
    struct callback_team *self;
    size_t report_size;
    const struct messages *outgoing;
    int64_t sent;
    struct messages incoming;
    int64_t expected; /* bytes of incoming messages; negative until the root has said */

    /* At the root. */
    struct queue *queues;
    struct buffer shares;
    bool sorted;
};

static int words_in(size_t bytes)
{
    return (int)(bytes / 8);
}

static void broadcast(const struct exchange *it, void *bytes, size_t size, int from)
{
    it->self->call.bcastr(bytes, it->self->global, _SION_INT64, words_in(size), from);
}

/* Copies the next `size` bytes of some messages, or zeros after their end. */
static void copy_next(const struct buffer *messages, int64_t *done, void *share, int64_t size)
{
    int64_t step = min64(size, (int64_t)messages->size - *done);
    if (step)
        memcpy(share, messages->data + *done, step);
    memset((char *)share + step, 0, size - step);
    *done += step;
}

static void enqueue(struct queue *queue, const void *share, int64_t size)
{
    int64_t step = min64(size, queue->size - queue->done);
    put(&queue->bytes, share, step);
    queue->done += step;
}

/* Messages that the first scatter has not announced start with their size. */
static void receive(struct exchange *it, const char *share, int64_t size)
{
    if (it->expected < 0) {
        memcpy(&it->expected, share, sizeof it->expected);
        share += sizeof it->expected;
        size -= (int64_t)sizeof it->expected;
    }
    size = min64(size, it->expected);
    put(&it->incoming.bytes, share, size);
    it->expected -= size;
}

/* Turns the queues around. The root's own messages need no callback, in either direction. */
static int sort_messages(struct exchange *it, bool announced)
{
    int members = it->self->team.size;
    struct queue *sorted;
    int err = ALLOCATE(sorted, members);
    for (int member = ROOT + 1; !err && !announced && member < members; member++)
        put64(&sorted[member].bytes, 0);
    for (int from = 0; from < members; from++) {
        const struct messages messages = {.bytes = from == ROOT ? it->outgoing->bytes
                                                                : it->queues[from].bytes};
        err = first_error(err, buffer_status(&messages.bytes));
        for (const struct message *message = NULL;
             !err && (message = message_after(&messages, message));)
            put(message->to == ROOT ? &it->incoming.bytes : &sorted[message->to].bytes, message,
                message_span(message));
        buffer_free(&it->queues[from].bytes);
    }
    if (!sorted)
        return err;
    for (int member = ROOT + 1; member < members; member++) {
        struct queue *queue = &sorted[member];
        queue->size = (int64_t)queue->bytes.size;
        err = first_error(err, buffer_status(&queue->bytes));
        if (!err && !announced)
            memcpy(queue->bytes.data, &(int64_t){queue->size - 8}, 8);
    }
    free(it->queues);
    it->queues = sorted;
    it->sorted = true;
    return err;
}

static int64_t left_in(const struct queue *queue)
{
    return queue->size - queue->done;
}

/* The next transfer in the present direction. Its step is DONE if none is needed. */
static struct order plan_transfer(const struct exchange *it)
{
    int members = it->self->team.size, most = ROOT;
    int64_t broadcasts = 0;
    for (int member = 0; member < members; member++) {
        broadcasts += divide_up(left_in(&it->queues[member]), SEGMENT);
        most = left_in(&it->queues[member]) > left_in(&it->queues[most]) ? member : most;
    }
    int64_t left = left_in(&it->queues[most]), size = min64(left, SEGMENT);
    int64_t share = min64(SEGMENT, max64(FIRST_BYTES, SHARES_BYTES / members / 8 * 8));
    if (broadcasts < divide_up(left, share))
        return (struct order){it->sorted ? TO_MEMBER : FROM_MEMBER, false, most, (int32_t)size};
    size = min64(size, share);
    return (struct order){!size        ? DONE
                          : it->sorted ? SCATTER
                                       : GATHER,
                          it->sorted && size == left, ROOT, (int32_t)size};
}

static struct order next_order(struct exchange *it)
{
    struct order order = plan_transfer(it);
    int err = 0;
    if (order.step == DONE && !it->sorted && !(err = sort_messages(it, false)))
        order = plan_transfer(it);
    it->shares.size = 0;
    if (!err && (order.step == GATHER || order.step == SCATTER) &&
        !buffer_extend(&it->shares, (size_t)order.size * it->self->team.size))
        err = out_of_memory();
    return err ? (struct order){FAILED, true, ROOT, 0} : order;
}

static void carry_out(struct exchange *it, struct order order)
{
    const struct callback_team *self = it->self;
    int64_t segment[SEGMENT / 8];
    /* Only the root has queues, and without them it orders none of these steps. */
    bool is_root = it->queues, is_meant = self->team.rank == order.member;
    int members = is_root ? self->team.size : 0;

    if ((order.step == GATHER && !is_root) || (order.step == FROM_MEMBER && is_meant))
        copy_next(&it->outgoing->bytes, &it->sent, segment, order.size);
    else if (order.step == GATHER)
        memset(segment, 0, order.size);

    if (order.step == GATHER) {
        self->call.gatherr(segment, it->shares.data, self->global, _SION_INT64,
                           words_in(order.size), ROOT);
        for (int member = 0; member < members; member++)
            enqueue(&it->queues[member], it->shares.data + (size_t)member * order.size, order.size);
    } else if (order.step == FROM_MEMBER) {
        broadcast(it, segment, order.size, order.member);
        if (is_root)
            enqueue(&it->queues[order.member], segment, order.size);
    } else if (order.step == SCATTER) {
        for (int member = 0; member < members; member++)
            copy_next(&it->queues[member].bytes, &it->queues[member].done,
                      it->shares.data + (size_t)member * order.size, order.size);
        self->call.scatterr(it->shares.data, segment, self->global, _SION_INT64,
                            words_in(order.size), ROOT);
        receive(it, (char *)segment, order.size);
    } else if (order.step == TO_MEMBER) {
        if (is_root)
            copy_next(&it->queues[order.member].bytes, &it->queues[order.member].done, segment,
                      order.size);
        broadcast(it, segment, order.size, ROOT);
        if (is_meant)
            receive(it, (char *)segment, order.size);
    }
}

static struct report *report_of(const struct exchange *it, int member)
{
    return (struct report *)(void *)((char *)it->self->reports + member * it->report_size);
}

static int take_first_bytes(struct exchange *it)
{
    bool complete = true;
    int err = ALLOCATE(it->queues, it->self->team.size);
    for (int member = ROOT + 1; !err && member < it->self->team.size; member++) {
        const struct report *report = report_of(it, member);
        it->queues[member].size = report->size;
        enqueue(&it->queues[member], report->bytes, FIRST_BYTES);
        complete &= report->size <= FIRST_BYTES;
    }
    return err || !complete ? err : sort_messages(it, true);
}

/* At the root: replaces each member's report with the answer. */
static void answer_reports(struct exchange *it)
{
    int members = it->self->team.size;
    struct order order = {DONE, true, ROOT, 0};
    struct maxima maxima = report_of(it, ROOT)->maxima;
    for (int member = members - 1; member >= 0; member--) {
        raise_maxima(&maxima, &report_of(it, member)->maxima);
        if (report_of(it, member)->failed)
            order = (struct order){FAILED, true, member, 0};
    }
    if (order.step == DONE && !it->outgoing->none_has_any && take_first_bytes(it))
        order.step = FAILED;

    bool has_messages = order.step == DONE && !it->outgoing->none_has_any;
    for (int member = 0; member < members; member++) {
        struct report *report = report_of(it, member);
        report->size = !has_messages || member == ROOT ? 0
                       : it->sorted                    ? it->queues[member].size
                                                       : -1;
        if (report->size > 0)
            copy_next(&it->queues[member].bytes, &it->queues[member].done, report->bytes,
                      FIRST_BYTES);
    }
    if (has_messages)
        order = next_order(it);
    for (int member = 0; member < members; member++) {
        report_of(it, member)->maxima = maxima;
        report_of(it, member)->order = order;
    }
}

static int hear_cause(const struct callback_team *self, int from)
{
    struct error error = *error_pending();
    self->call.bcastr(&error, self->global, _SION_INT32, sizeof error / 4, from);
    return error_adopt(&error);
}

static int exchange(struct team *team, int err, struct messages *messages, struct maxima *maxima)
{
    struct callback_team *self = (struct callback_team *)team;
    struct report report = {
        .failed = err, .maxima = *maxima, .size = (int64_t)messages->bytes.size};
    struct exchange it = {self,
                          messages->none_has_any ? offsetof(struct report, bytes) : sizeof report,
                          .outgoing = messages};
    bool is_root = team->rank == ROOT;
    copy_next(&messages->bytes, &it.sent, report.bytes, FIRST_BYTES);
    self->call.gatherr(&report, self->reports, self->global, _SION_INT64, words_in(it.report_size),
                       ROOT);
    if (is_root)
        answer_reports(&it);
    self->call.scatterr(self->reports, &report, self->global, _SION_INT64, words_in(it.report_size),
                        ROOT);
    *maxima = report.maxima;
    it.expected = report.size;
    if (report.size > 0)
        receive(&it, report.bytes, FIRST_BYTES);

    struct order order = report.order;
    for (carry_out(&it, order); order.step != DONE && !order.is_last; carry_out(&it, order)) {
        if (is_root)
            order = next_order(&it);
        broadcast(&it, &order, sizeof order, ROOT);
    }
    if (order.step == FAILED)
        err = first_error(err, hear_cause(self, order.member));
    else
        self->all_have_local = self->has_joined;

    for (int member = 0; it.queues && member < team->size; member++)
        buffer_free(&it.queues[member].bytes);
    free(it.queues);
    buffer_free(&it.shares);
    messages_free(messages);
    messages->bytes = it.incoming.bytes;
    return first_error(err, buffer_status(&messages->bytes));
}

/* The callback's `process` gets no pointer of ours, but it runs in the calling thread. */
static _Thread_local const struct relay *relay_at_work;

static int process(const void *bytes, sion_int64 *spec, int sid)
{
    (void)sid;
    struct relayed_write write = {bytes, spec[0], spec[1], 0};
    /* The collector keeps a failure and reports it; to stop here would strand the senders. */
    if (write.at >= 0 && write.size > 0)
        (void)relay_at_work->store(relay_at_work, &write, 0, bytes, write.size, A_CALLBACK);
    return SION_STD_SUCCESS;
}

static void relay(struct team *team, const struct relay *relay)
{
    struct callback_team *self = (struct callback_team *)team;
    const struct group *group = &relay->group;
    struct relayed_write *write = relay->writes;
    sion_int64 spec[] = {write->size ? write->at : -1, write->size ? write->size : -1};
    relay_at_work = relay;
    if (self->call.gather_and_execute(write->data, spec, 2, relay->fsblksize, self->local,
                                      group->collector_slot, group->collector_slot + 1,
                                      group->last_slot, relay->sid, process))
        write->err = -ECOMM;
}

static int join(struct team *team, struct position at)
{
    struct callback_team *self = (struct callback_team *)team;
    self->has_joined = true;
    if (!self->call.create_local_commgroup(&self->local, self->global, team->rank, team->size,
                                           at.slot, at.slots, at.file, at.files))
        return 0;
    self->lacks_local = !self->local;
    return fail(ECOMM, "the create_local_commgroup callback failed");
}

static int release(struct team *team)
{
    struct callback_team *self = (struct callback_team *)team;
    /* Freeing is collective too, so the groups can be freed only if every member has one. */
    int64_t lacking = self->lacks_local;
    if (self->has_joined && !self->all_have_local)
        (void)team_exchange(team, 0, NULL, &lacking); /* without messages it cannot fail */
    if (self->has_joined && !lacking)
        self->call.free_local_commgroup(self->local);
    free(self->reports);
    return 0;
}

int callback_team_init(struct callback_team *self, const struct callbacks *call, void *global,
                       int rank, int size, bool *writing)
{
    static const struct team_ops ops = {.size = sizeof *self,
                                        .through_root = true,
                                        .exchange = exchange,
                                        .relay = relay,
                                        .join = join,
                                        .release = release};
    *self = (struct callback_team){
        .team = {&ops, rank, size, 1, IN_OPEN}, .call = *call, .global = global};
    struct {
        int32_t failed, writing;
    } roots = {rank == ROOT && ALLOCATE(self->reports, size), *writing};
    call->bcastr(&roots, global, _SION_INT32, 2, ROOT);
    *writing = roots.writing;
    return roots.failed ? out_of_memory() : 0;
}
