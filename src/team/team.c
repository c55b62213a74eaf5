/* What every exchange has in common, and the team of one. */
#include "team/team.h"

int team_exchange(struct team *team, int err, struct messages *messages, int64_t *maximum)
{
    struct messages none = {.none_has_any = true};
    int64_t abstention = 0;
    if (!messages)
        messages = &none;
    messages_seal(messages, team->rank);
    err = first_error(err, buffer_status(&messages->bytes));
    if (err) {
        struct error *error = error_pending();
        error_note(err, NULL, "%s", strerror(-err));
        error->code = err;
        if (error->origin < 0 && team->size > 1)
            error->origin = team->rank;
        messages_free(messages);
    }
    err = team->ops->exchange(team, err, messages, maximum ? maximum : &abstention);
    if (err || messages == &none)
        messages_free(messages);
    return err;
}

static int pass_on(struct team *team, int err, struct messages *messages, struct buffer *bytes)
{
    err = team_exchange(team, first_error(err, buffer_status(bytes)), messages, NULL);
    if (messages->bytes.size)
        bytes->size = 0;
    for_each_message(message, messages) put(bytes, message + 1, message->size);
    messages_free(messages);
    return first_error(err, buffer_status(bytes));
}

/* Back down a tree, so that nobody sends more than a few copies. */
int team_pool(struct team *team, int err, struct buffer *bytes)
{
    enum { FAN_OUT = 4 };
    struct messages messages = {0};
    if (!err)
        put(message_to(&messages, ROOT), bytes->data, bytes->size);
    err = pass_on(team, err, &messages, bytes);
    for (int64_t knowing = 1; knowing < team->size; knowing *= FAN_OUT) {
        int64_t end = err || team->rank >= knowing ? 0 : min64(team->size, knowing * FAN_OUT);
        for (int64_t to = team->rank + knowing; to < end; to += knowing)
            put(message_to(&messages, (int)to), bytes->data, bytes->size);
        err = pass_on(team, err, &messages, bytes);
    }
    return err;
}

static int exchange_alone(struct team *team, int err, struct messages *messages, int64_t *maximum)
{
    (void)team, (void)messages, (void)maximum;
    return err;
}

struct team solo_team(void)
{
    static const struct team_ops ops = {.size = sizeof(struct team), .exchange = exchange_alone};
    return (struct team){&ops, 0, 1, 1};
}
