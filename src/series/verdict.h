/* What a failed restore says of its checkpoint. Only damage lets a restart go on to an older one.
 * Anything else may pass, or be the job's own mistake, and the newer ones would be left for it. */
#ifndef SERIES_VERDICT_H
#define SERIES_VERDICT_H

#include "team/team.h"

/* The highest that any member has counts. Damage that one has found is a fact. But a member may
 * have rejected the checkpoint only because another could not read it. */
enum verdict {
    NO_VERDICT,
    REJECTED,
    UNREADABLE,
    MISMATCH,
    UNFETCHED,
    MISSING,
    DAMAGED,
    TEAM_HAS_FAILED
};

bool is_damage(int err);

/* Collective: takes each member's pending error, and gives all the one that decides. */
enum verdict find_verdict(struct team *team, struct error *failure);

/* Reasons for which a restart stops. Each says what to do. */
int refuse_undamaged(const struct error *failure);
int refuse_all_damaged(const struct error *newest, const char *alternative);
int refuse_dangling(int64_t step);

#define START_AFRESH "to start afresh say restart=no"

#endif
