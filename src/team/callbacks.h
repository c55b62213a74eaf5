/* The team of the generic interface, which communicates through the program's callbacks. */
#ifndef TEAM_CALLBACKS_H
#define TEAM_CALLBACKS_H

#include "sion_datatypes.h"
#include "team/team.h"

struct callbacks {
    int (*create_local_commgroup)(void **, void *, int, int, int, int, int, int);
    int (*free_local_commgroup)(void *);
    int (*barrier)(void *);
    int (*bcastr)(void *, void *, int, int, int);
    int (*gatherr)(void *, void *, void *, int, int, int);
    int (*scatterr)(void *, void *, void *, int, int, int);
    int (*gathervr)(void *, void *, void *, int, int *, int, int);
    int (*scattervr)(void *, void *, void *, int, int *, int, int);
    char *(*get_multi_filename)(const char *, int);
    int (*get_capability)(void *);
    int (*gather_and_execute)(const void *, sion_int64 *, int, sion_int64, void *, int, int, int,
                              int, int (*)(const void *, sion_int64 *, int));
    int (*execute_and_scatter)(void *, sion_int64 *, int, sion_int64, void *, int, int, int, int,
                               int (*)(void *, sion_int64 *, int));
};

struct callback_team {
    struct team team;
    struct callbacks call;
    void *global, *local;
    bool has_joined, lacks_local;
    bool all_have_local;    /* known, as an exchange has succeeded since the join */
    struct report *reports; /* at the root, one for each member */
};

/* Collective. If it fails, it does so on all members and there is nothing to release. Writers
 * and readers take different steps, so `*writing` becomes what the root says. */
int callback_team_init(struct callback_team *self, const struct callbacks *call, void *global,
                       int rank, int size, bool *writing);

static inline bool callbacks_can_pack(const struct callbacks *call)
{
    return call->get_capability && call->gather_and_execute && call->execute_and_scatter;
}

#endif
