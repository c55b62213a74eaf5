/* The check that no id of a set is saved twice.
 *
 * The sum of the ids' hashes does not depend on their order, nor on which member has which. It
 * shows if they are those of the last checkpoint, or all the numbers of a range. Ids also differ
 * if each member's ascend, within an interval of its own. Only others are searched. */
#ifndef STATE_IDS_H
#define STATE_IDS_H

#include "team/team.h"

/* Collective. `checked` starts empty, and keeps the sum of each set whose ids have passed. */
int ids_check(struct team *team, struct buffer *checked, const char *set, const int64_t *ids,
              int64_t count);

/* equal_ids.c. Collective: that search. The members have `all` ids together. */
int refuse_equal_ids(struct team *team, const char *set, const int64_t *ids, int64_t count,
                     int64_t all);

#endif
