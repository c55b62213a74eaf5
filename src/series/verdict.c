/* Sorting the errors of a restore, and the advice that goes with them. */
#include "series/verdict.h"

static bool is_missing(int err)
{
    return err == -ENOENT || err == -E_FOREIGN;
}

bool is_damage(int err)
{
    return is_missing(err) || err == -E_DAMAGED || err == -E_NO_TRAILER || err == -E_UNCLOSED;
}

static enum verdict verdict_of(int err)
{
    if (is_damage(err))
        return is_missing(err) ? MISSING : DAMAGED;
    if (err == -E_OUT_OF_REACH)
        return UNFETCHED;
    if (err == -E_MISMATCH || err == REFUSED)
        return MISMATCH;
    return err == -E_REJECTED ? REJECTED : err == -E_ELSEWHERE ? NO_VERDICT : UNREADABLE;
}

enum verdict find_verdict(struct team *team, struct error *failure)
{
    *failure = error_take();
    enum verdict own = verdict_of(failure->code);
    int64_t verdict = own;
    if (team_exchange(team, 0, NULL, &verdict))
        verdict = TEAM_HAS_FAILED;
    else
        (void)team_agree(team,
                         own == verdict ? error_adopt(failure) : 0); /* it spreads the error */
    *failure = error_take();
    return (enum verdict)verdict;
}

int refuse_undamaged(const struct error *failure)
{
    int err = error_adopt(failure);
    if (failure->cause == SION_CAUSE_TOO_NEW)
        error_append("; no older checkpoint is tried: use a build that can read this one, or say "
                     "restart=STEP");
    else if (err == -E_MISMATCH)
        error_append(
            "; that is no damage, so no older checkpoint is tried: mend the program, or give it "
            "the input that wrote this one, or say restart=STEP or restart=no");
    else
        error_append(
            "; that may pass, so no older checkpoint is tried: start the job again once it "
            "is mended, or say restart=STEP");
    return err;
}

int refuse_all_damaged(const struct error *newest, const char *alternative)
{
    return with_cause(newest->cause,
                      fail(EIO,
                           "no usable checkpoint is left; the first that was tried failed with: "
                           "%.1000s; mend or restore it, or %s",
                           newest->text, alternative));
}

int refuse_dangling(int64_t step)
{
    return fail(ENOENT,
                "a file of step %" PRId64 " is a link that leads nowhere; bring back what it "
                "points to, or remove the link",
                step);
}
