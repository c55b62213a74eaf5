/* What every exchange has in common, and the team of one. */
#include "team/team.h"

int team_exchange(struct team *team, int err, struct mail *mail, int64_t *ballot)
{
    struct mail none = {.none_has_any = true};
    int64_t abstention = 0;
    if (!mail)
        mail = &none;
    mail_seal(mail, team->rank);
    err = first_error(err, buffer_status(&mail->bytes));
    if (err) {
        struct error *error = error_pending();
        error_note(err, NULL, "%s", strerror(-err));
        error->code = err;
        if (error->origin < 0 && team->size > 1)
            error->origin = team->rank;
        mail_free(mail);
    }
    err = team->ops->exchange(team, err, mail, ballot ? ballot : &abstention);
    if (err || mail == &none)
        mail_free(mail);
    return err;
}

static int pass_on(struct team *team, int err, struct mail *mail, struct buffer *bytes)
{
    err = team_exchange(team, first_error(err, buffer_status(bytes)), mail, NULL);
    if (mail->bytes.size)
        bytes->size = 0;
    for_each_letter (letter, mail)
        put(bytes, letter + 1, letter->size);
    mail_free(mail);
    return first_error(err, buffer_status(bytes));
}

/* Back down a tree, so that nobody sends more than a few copies. */
int team_pool(struct team *team, int err, struct buffer *bytes)
{
    enum { FAN_OUT = 4 };
    struct mail mail = {0};
    if (!err)
        put(mail_to(&mail, ROOT), bytes->data, bytes->size);
    err = pass_on(team, err, &mail, bytes);
    for (int64_t knowing = 1; knowing < team->size; knowing *= FAN_OUT) {
        int64_t end = err || team->rank >= knowing ? 0 : min64(team->size, knowing * FAN_OUT);
        for (int64_t to = team->rank + knowing; to < end; to += knowing)
            put(mail_to(&mail, (int)to), bytes->data, bytes->size);
        err = pass_on(team, err, &mail, bytes);
    }
    return err;
}

static int exchange_alone(struct team *team, int err, struct mail *mail, int64_t *ballot)
{
    (void)team, (void)mail, (void)ballot;
    return err;
}

struct team solo_team(void)
{
    static const struct team_ops ops = {.size = sizeof(struct team), .exchange = exchange_alone};
    return (struct team){&ops, 0, 1, 1};
}
