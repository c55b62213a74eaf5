/* Why a restore has failed. The restart goes on to an older checkpoint only if this one is damaged,
 * lost or rejected. Any other failure may be temporary or the job's own mistake, and going back
 * would then throw good checkpoints away. */
#ifndef SERIES_VERDICT_H
#define SERIES_VERDICT_H

#include "team/team.h"

/* In rising order of precedence, as the team takes the maximum. Damage is certain even if only one
 * member has seen it. REJECTED is lowest, since a member may have rejected the checkpoint only
 * because another could not read it. */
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
