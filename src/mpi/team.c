/* The exchange over MPI, as a non-blocking consensus (Hoefler, Siebert and Lumsdaine, 2010).
 *
 * A rank sends its messages synchronously and meanwhile receives whatever arrives. Once its own
 * have all been received it joins a reduction, which carries the errors and the maxima. When that
 * completes, no message is in flight. So an exchange is one collective call, and no rank holds
 * anything about ranks that it does not write to or hear from.
 *
 * With a hybrid team above it, a rank carries the messages of all its threads. */
#include "mpi/team.h"

#include "commit/drain.h"
#include "mpi/servers.h"
#include "os/thread.h"

/* Messages travel in fragments: counts stay within an int, and a rank that is out of memory can
 * still take them, on its stack. */
#define FRAGMENT (64 * KiB)

int mpi_check(int result)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;
    if (result == MPI_SUCCESS)
        return 0;
    (void)MPI_Error_string(result, text, &length);
    return fail(ECOMM, "MPI failed: %s", text);
}

/* Any thread may ask this, at any time. */
static bool has_ended(const struct team *team)
{
    (void)team;
    int ended = 0;
    return MPI_Finalized(&ended) || ended;
}

/* Almost any other call would abort the job. */
int mpi_check_running(void)
{
    return has_ended(NULL) ? fail(ESHUTDOWN, "MPI is not running: MPI_Finalize has been called")
                           : 0;
}

int mpi_check_usable(const struct team *team)
{
    static const char *const names[] = {[IN_OPEN] = "the open",
                                        [IN_COLL_BOX_READ] = "sion_coll_box_read",
                                        [IN_CLOSE] = "the close",
                                        [IN_SERIES_RESTART] = "sion_series_restart",
                                        [IN_SERIES_DUE] = "sion_series_due",
                                        [IN_SERIES_BEGIN] = "sion_series_begin",
                                        [IN_SERIES_END] = "sion_series_end",
                                        [IN_SERIES_CLOSE] = "sion_series_close",
                                        [IN_DESCRIPTION] = "a part of the describing function"};
    const enum call *mixed = ((const struct mpi_team *)team)->mixed;
    if (mixed[0] == mixed[1])
        return mpi_check_running();
    return fail(ESHUTDOWN,
                "some ranks have called %s while others called %s; all must make the same "
                "collective calls in the same order%s",
                names[mixed[0]], names[mixed[1]],
                mixed[0] == IN_COLL_BOX_READ
                    ? ", and one with nothing to read gives NULL as its box"
                : mixed[0] == IN_SERIES_DUE && mixed[1] == IN_SERIES_BEGIN
                    ? "; with sion_series_step, give all the same step and is_last"
                    : "");
}

bool mpi_has_world(void)
{
    int started = 0;
    return !MPI_Initialized(&started) && started;
}

struct round {
    struct mpi_team *self;
    int tag;
    MPI_Request *sends;
    int64_t nsends, sent;
    struct messages inbox;
};

static int rank_of(const struct round *round, const struct message *message)
{
    return message->to / round->self->team.threads;
}

static int make_room_for_sends(struct round *round, const struct messages *messages)
{
    int64_t fragments = 0;
    for_each_message (message, messages)
        fragments += divide_up((int64_t)message_span(message), FRAGMENT);
    return fragments ? allocate(&round->sends, fragments, sizeof(MPI_Request)) : 0;
}

static int post(struct round *round, const struct messages *messages)
{
    int err = 0;
    for_each_message (message, messages) {
        int64_t span = (int64_t)message_span(message);
        if (rank_of(round, message) == round->self->team.rank) {
            put(&round->inbox.bytes, message, span);
            continue;
        }
        for (int64_t at = 0; !err && at < span; at += FRAGMENT)
            err = mpi_check(MPI_Issend((char *)message + at, (int)min64(span - at, FRAGMENT),
                                       MPI_BYTE, rank_of(round, message), round->tag,
                                       round->self->comm, &round->sends[round->nsends++]));
    }
    return err;
}

static int receive(struct round *round, int source)
{
    struct message spare[FRAGMENT / sizeof(struct message)];
    MPI_Comm comm = round->self->comm;
    int err =
        mpi_check(MPI_Recv(spare, FRAGMENT, MPI_BYTE, source, round->tag, comm, MPI_STATUS_IGNORE));
    if (err)
        return err;
    int64_t span = (int64_t)message_span(spare);
    char *message = buffer_extend(&round->inbox.bytes, span);
    if (message)
        memcpy(message, spare, min64(span, FRAGMENT));
    for (int64_t at = FRAGMENT; !err && at < span; at += FRAGMENT)
        err = mpi_check(MPI_Recv(message ? message + at : (char *)spare,
                                 (int)min64(span - at, FRAGMENT), MPI_BYTE, source, round->tag,
                                 comm, MPI_STATUS_IGNORE));
    return err;
}

/* Takes in messages until `request` completes. */
static int receive_during(struct round *round, MPI_Request *request)
{
    for (struct polling polling = {0};;) {
        int done, arrived;
        MPI_Status status;
        int err = mpi_check(MPI_Test(request, &done, MPI_STATUS_IGNORE));
        if (err || done)
            return err;
        err =
            mpi_check(MPI_Iprobe(MPI_ANY_SOURCE, round->tag, round->self->comm, &arrived, &status));
        if (!err && arrived)
            err = receive(round, status.MPI_SOURCE);
        if (err)
            return err;
        if (arrived)
            polling = (struct polling){0};
        else if (round->self->is_second)
            poll_later(&polling);
        else
            sched_yield(); /* there may be more ranks than cores */
    }
}

static int hear_cause(const struct mpi_team *self, int from)
{
    struct error error = *error_pending();
    int err = mpi_check(MPI_Bcast(&error, sizeof error, MPI_BYTE, from, self->comm));
    return err ? err : error_adopt(&error);
}

static int start_reduction(struct mpi_team *self, int err, struct maxima maxima)
{
    const struct team *team = &self->team;
    self->own = (struct reduced){err ? team->size - team->rank : 0, team->call,
                                 -(int64_t)team->call, maxima};
    return mpi_check(MPI_Iallreduce(&self->own, &self->highest, sizeof self->own / sizeof(int64_t),
                                    MPI_INT64_T, MPI_MAX, self->comm, &self->request));
}

static int compare_calls(struct mpi_team *self)
{
    self->mixed[0] = (enum call) - self->highest.negated_call;
    self->mixed[1] = (enum call)self->highest.call;
    return self->mixed[0] == self->mixed[1] ? 0 : mpi_check_usable(&self->team);
}

static int start_maxima(struct team *team, struct maxima values)
{
    struct mpi_team *self = (struct mpi_team *)team;
    int err = mpi_check_usable(team);
    return err ? err : start_reduction(self, 0, values);
}

static int await_maxima(struct mpi_team *self)
{
    int err = mpi_check_usable(&self->team);
    if (err || self->request == MPI_REQUEST_NULL ||
        (err = mpi_check(MPI_Wait(&self->request, MPI_STATUS_IGNORE))))
        return err;
    self->maxima = self->highest.maxima;
    return compare_calls(self);
}

static int finish_maxima(struct team *team, struct maxima *maxima)
{
    struct mpi_team *self = (struct mpi_team *)team;
    int err = await_maxima(self);
    *maxima = err ? (struct maxima){0} : self->maxima;
    return err;
}

static int exchange(struct team *team, int err, struct messages *messages, struct maxima *maxima)
{
    struct mpi_team *self = (struct mpi_team *)team;
    /* Maxima are still under way if sion_series_due was called with a handle open. */
    int unusable = await_maxima(self);
    if (unusable) {
        *maxima = (struct maxima){0};
        return first_error(err, unusable);
    }
    /* A fast rank can be one exchange ahead of a slow one, but not two. */
    struct round round = {.self = self,
                          .tag = self->exchanges++ % 2 ? TAG_MESSAGE_ODD : TAG_MESSAGE};
    if (!err)
        err = make_room_for_sends(&round, messages);
    int broken = err ? 0 : post(&round, messages);
    while (!broken && round.sent < round.nsends)
        broken = receive_during(&round, &round.sends[round.sent++]);

    if (!broken)
        broken = start_reduction(self, err, *maxima);
    if (!broken && !(broken = receive_during(&round, &self->request)))
        broken = compare_calls(self);
    *maxima = broken ? (struct maxima){0} : self->highest.maxima;
    if (!broken && self->highest.failed)
        broken = hear_cause(self, team->size - (int)self->highest.failed);

    free(round.sends);
    messages_free(messages);
    *messages = round.inbox;
    return first_error(err, broken ? broken : buffer_status(&messages->bytes));
}

static int node(struct team *team, int64_t *node)
{
    MPI_Comm comm = ((struct mpi_team *)team)->comm, shared;
    *node = team->rank;
    int err = mpi_check_usable(team);
    if (err || (err = mpi_check(
                    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &shared))))
        return err;
    err = mpi_check(MPI_Bcast(node, 1, MPI_INT64_T, 0, shared));
    return first_error(err, mpi_check(MPI_Comm_free(&shared)));
}

static int release(struct team *team)
{
    if (has_ended(team))
        return 0;
    int err = drain_is_busy() ? mpi_wait_at_finalize() : 0;
    return first_error(err, mpi_check(MPI_Comm_free(&((struct mpi_team *)team)->comm)));
}

static int duplicate(struct team *team, int err, struct team **copy)
{
    struct mpi_team *second = NULL;
    int level = MPI_THREAD_SINGLE;
    if (!err && mpi_has_world())
        err = mpi_check(MPI_Query_thread(&level));
    int64_t is_forbidden = level != MPI_THREAD_MULTIPLE;
    err = team_exchange(team, err ? err : ALLOCATE(second, 1), NULL, &is_forbidden);
    if (err || is_forbidden || !second ||
        (err = mpi_team_init(second, ((struct mpi_team *)team)->comm))) {
        free(second);
        return err;
    }
    second->is_second = true;
    *copy = &second->team;
    return 0;
}

static int connect_to_server(struct team *team, int64_t most, struct server_link **link)
{
    (void)team;
    return link_open(most, link);
}

static const struct team_ops ops = {.size = sizeof(struct mpi_team),
                                    .exchange = exchange,
                                    .broadcast = mpi_broadcast,
                                    .transfer = mpi_transfer,
                                    .relay = mpi_relay,
                                    .node = node,
                                    .start_maxima = start_maxima,
                                    .finish_maxima = finish_maxima,
                                    .duplicate = duplicate,
                                    .connect = connect_to_server,
                                    .has_ended = has_ended,
                                    .release = release};

struct mpi_team *as_mpi_team(struct team *team)
{
    return team->ops == &ops ? (struct mpi_team *)team : NULL;
}

int mpi_team_init(struct mpi_team *self, MPI_Comm comm)
{
    int inter = 0;
    *self = (struct mpi_team){.team = {.ops = &ops, .threads = 1}, .request = MPI_REQUEST_NULL};
    if (mpi_check_running())
        return -ESHUTDOWN;
    /* A program that uses sessions never calls MPI_Init, and has communicators of its own. */
    if (!mpi_has_world() && (comm == MPI_COMM_WORLD || comm == MPI_COMM_SELF || !comm))
        return refuse("MPI is not running");
    if (comm == MPI_COMM_NULL || MPI_Comm_test_inter(comm, &inter) || inter)
        return refuse("the global communicator is null, or an intercommunicator");
    int err = mpi_check(MPI_Comm_rank(comm, &self->team.rank));
    if (!err)
        err = mpi_check(MPI_Comm_size(comm, &self->team.size));
    if (!err)
        err = links_check_comm(comm);
    return err ? err : mpi_check(MPI_Comm_dup(comm, &self->comm));
}
