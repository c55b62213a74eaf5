/* What every exchange has in common, what is built from exchanges, and the team of one. */
#include "team/team.h"

int team_exchange_many(struct team *team, int err, struct messages *messages, struct maxima *maxima)
{
    struct messages none = {.none_has_any = true};
    if (!messages)
        messages = &none;
    messages_seal(messages, team->rank);
    err = first_error(err, buffer_status(&messages->bytes));
    if (err) {
        struct error *error = error_pending();
        error_note(err, NULL, "%s", error_name(err));
        error->code = err;
        if (error->origin < 0 && team->size > 1)
            error->origin = team->rank;
        messages_free(messages);
    }
    err = team->ops->exchange(team, err, messages, maxima);
    if (err || messages == &none)
        messages_free(messages);
    return err;
}

int team_exchange(struct team *team, int err, struct messages *messages, int64_t *maximum)
{
    struct maxima maxima = {{maximum ? *maximum : 0}};
    err = team_exchange_many(team, err, messages, &maxima);
    if (maximum)
        *maximum = maxima.of[0];
    return err;
}

int team_announce(struct team *team, int err, struct messages *messages, void *news, size_t size)
{
    struct maxima maxima;
    for (size_t i = 0; i < sizeof maxima.of / sizeof *maxima.of; i++)
        maxima.of[i] = INT64_MIN;
    if (team->rank == ROOT)
        memcpy(&maxima, news, size);
    err = team_exchange_many(team, err, messages, &maxima);
    memcpy(news, &maxima, size);
    return err;
}

int team_compare(struct team *team, int err, int64_t number, bool *same)
{
    struct maxima maxima = {{number, INT64_MAX - number}};
    err = team_exchange_many(team, err, NULL, &maxima);
    *same = maxima.of[0] == INT64_MAX - maxima.of[1];
    return err;
}

static int spread_by_messages(struct team *team, int err, struct buffer *bytes)
{
    struct messages messages = {0};
    for (int member = 0; !err && team->rank == ROOT && member < team->size; member++)
        put(message_to(&messages, member), bytes->data, bytes->size);
    err = team_exchange(team, err, &messages, NULL);
    messages_take_texts(&messages, bytes);
    return team_agree(team, first_error(err, buffer_status(bytes)));
}

int team_pool(struct team *team, int err, struct buffer *bytes)
{
    return team_spread(team, team_gather(team, err, bytes), bytes);
}

int team_gather(struct team *team, int err, struct buffer *bytes)
{
    struct messages messages = {0};
    err = first_error(err, buffer_status(bytes));
    if (team->size == 1)
        return err;
    if (!err && bytes->size)
        put(message_to(&messages, ROOT), bytes->data, bytes->size);
    err = team_exchange(team, err, &messages, NULL);
    messages_take_texts(&messages, bytes);
    return first_error(err, buffer_status(bytes));
}

int team_spread(struct team *team, int err, struct buffer *bytes)
{
    err = first_error(err, buffer_status(bytes));
    if (team->size == 1)
        return err;
    if (!team->ops->broadcast)
        return spread_by_messages(team, err, bytes);

    if (team->rank != ROOT)
        bytes->size = 0;
    int64_t size = (int64_t)bytes->size;
    err = team_exchange(team, err, NULL, &size);
    if (!err && team->rank != ROOT && !buffer_extend(bytes, size))
        err = out_of_memory();
    err = team_agree(team, err);
    return err ? err : team->ops->broadcast(team, bytes->data, bytes->size);
}

/* The messages of one sender arrive in order, but those of different senders in any. */
static void deliver(const struct messages *messages, const struct transfer *transfers, size_t count,
                    bool *done)
{
    size_t next = 0;
    for_each_message (message, messages)
        for (size_t tried = 0; tried < count; tried++, next = (next + 1) % count) {
            const struct transfer *it = &transfers[next];
            bool is_first = !next || done[next - 1] || it[-1].sends || it[-1].peer != it->peer;
            if (!it->sends && !done[next] && it->peer == message->from && is_first) {
                memcpy(it->data, message + 1, min64(it->size, message->size));
                done[next] = true;
                break;
            }
        }
}

int team_transfer(struct team *team, const struct transfer *transfers, size_t count)
{
    if (team->ops->transfer)
        return team->ops->transfer(team, transfers, count);
    struct messages messages = {0};
    bool *done;
    for (const struct transfer *it = transfers; it < transfers + count; it++)
        if (it->sends)
            put(message_to(&messages, it->peer), it->data, it->size);
    int err = team_exchange(team, ALLOCATE(done, count), &messages, NULL);
    if (!err)
        deliver(&messages, transfers, count, done);
    messages_free(&messages);
    free(done);
    return err;
}

static int exchange_alone(struct team *team, int err, struct messages *messages,
                          struct maxima *maxima)
{
    (void)team, (void)messages, (void)maxima;
    return err;
}

struct team solo_team(void)
{
    static const struct team_ops ops = {.size = sizeof(struct team), .exchange = exchange_alone};
    return (struct team){&ops, .size = 1, .threads = 1};
}
