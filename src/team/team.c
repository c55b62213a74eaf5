/* What every exchange has in common, and the team of one. */
#include "team/team.h"

int team_exchange(struct team *team, int err, struct mail *mail, int64_t *ballot)
{
    struct mail none = {0};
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
