/* A team that a worker can use, although only the program's thread may communicate.
 *
 * Each collective step of the worker waits until the program's thread *serves* it: takes the step
 * on the real team, in some later call. The program's own steps go straight to the real team. Where
 * threads may communicate, the worker has a second team, and needs no serving. */
#ifndef TEAM_PROXY_H
#define TEAM_PROXY_H

#include <pthread.h>
#include <stdatomic.h>

#include "team/team.h"

struct proxy {
    struct team team;
    struct team_ops ops;
    struct team *real, *second; /* the second may be NULL */
    _Atomic int64_t idle;       /* how long workers have waited to be served */
    bool stands_in;             /* the program's thread is doing the worker's job */

    pthread_mutex_t mutex; /* for the rest */
    pthread_cond_t changed;
    struct step *waiting;
    bool expects_steps, is_abandoned;
};

/* Collective. The proxy must not move, and releasing it releases the real team too. After an error
 * it is as if there were none. */
int proxy_init(struct proxy *proxy, struct team *real, int err);

/* Around a worker's use of the team. The worker itself may say that it has ended. */
void proxy_expect_steps(struct proxy *proxy, bool expects);

/* From now on the worker's steps fail. */
void proxy_abandon(struct proxy *proxy);

bool proxy_has_step(struct proxy *proxy);

/* Collective: serves steps as long as the workers of all members come up with them within
 * `patience`, or with NEVER until they end. It waits without a limit amid the transfers of bulk
 * data. */
int proxy_serve(struct proxy *proxy, int64_t patience);

#endif
