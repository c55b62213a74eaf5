/* sionrun --rescue, in each of the processes that a launcher has started. */
#ifndef RUN_RESCUE_H
#define RUN_RESCUE_H

#include "team/team.h"

bool rescue_in_team(struct team *team, const char *folder);

/* rescue_mpi.c or rescue_alone.c */
bool rescue(const char *folder);
extern const bool rescue_has_mpi;

#endif
