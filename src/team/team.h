/* A team is the tasks that open a container together. It knows nothing of the format.
 *
 * All of the protocol rests on one collective step, the exchange. In it every member
 *
 * - sends any number of messages to any members, and receives those addressed to it;
 * - reports its error, if it has one. If any has, all come back with an error and no messages;
 * - gives a few numbers, and learns the maximum of each over the team.
 *
 * A member can also fail alone, while receiving; the others hear of that in the next exchange. So
 * nobody ever leaves a protocol early. Members carry their error through the remaining steps,
 * branch only on maxima, and end with an exchange that has no messages. */
#ifndef TEAM_TEAM_H
#define TEAM_TEAM_H

#include "team/messages.h"

/* The member that plans each open. */
#define ROOT 0

struct maxima {
    int64_t of[4];
};

static inline void raise_maxima(struct maxima *maxima, const struct maxima *others)
{
    for (size_t i = 0; i < sizeof maxima->of / sizeof *maxima->of; i++)
        maxima->of[i] = max64(maxima->of[i], others->of[i]);
}

/* The tasks for which one collector writes. */
struct group {
    int32_t collector;                 /* a member */
    int32_t collector_slot, last_slot; /* the group's range in its file */
    int32_t nsenders;
};

/* What one task has its collector write. */
struct relayed_write {
    const void *data;
    int64_t at, size;
    int err; /* the collector's result */
};

/* Where the bytes that a collector stores have come from. */
enum sender { OWN_PROCESS, OTHER_PROCESS, A_CALLBACK /* that cannot tell the sender the result */ };

struct relay {
    struct group group;
    const int32_t *senders;       /* at the collector: members, in slot order */
    struct relayed_write *writes; /* one for each thread of this process */
    char *buffer;                 /* at the collector: RELAY_BUFFER bytes */
    int sid;
    void *context; /* for `store` */
    int32_t fsblksize;

    /* Runs at the collector for `size` bytes of a write, of which `done` came before. */
    int (*store)(const struct relay *relay, const struct relayed_write *write, int64_t done,
                 const void *bytes, int64_t size, enum sender sender);
};

#define RELAY_BUFFER (512 * KiB)

/* Bulk data between two members, who both know its size, which is below 2 GiB. */
struct transfer {
    int peer;
    bool sends;
    void *data;
    int64_t size;
};

/* Where a task sits in a container. */
struct position {
    int file, files, slot, slots;
};

/* A member's connection to a server, which replays its log. Only the program's thread may use it.
 */
struct server_link {
    const struct server_ops *ops;
};

struct server_ops {
    /* Gives the server the state of a stream, and fails if it cannot write that. */
    int (*begin)(struct server_link *link, struct reader state);

    /* Waits until the server has room for this part of the log. An empty one comes last. */
    int (*send)(struct server_link *link, struct reader part);

    /* Once the server has written the whole log: sets *has_result, and gives its error or result.
     */
    int (*collect)(struct server_link *link, bool waits, struct buffer *result, bool *has_result);

    /* Frees the link, and the server's memory for it. */
    void (*close)(struct server_link *link);
};

struct team;

/* All but the exchange may be NULL. */
struct team_ops {
    size_t size;       /* of the structure that starts with the team; it is moved by copying */
    bool through_root; /* all messages pass through the root's memory */
    int (*exchange)(struct team *team, int err, struct messages *messages, struct maxima *maxima);

    /* Faster than an exchange would be: the root's bytes to all; and team_transfer. */
    int (*broadcast)(struct team *team, void *bytes, size_t size);
    int (*transfer)(struct team *team, const struct transfer *transfers, size_t count);

    /* Brings the senders' writes to their collector, and sets the result of each. */
    void (*relay)(struct team *team, const struct relay *relay);

    /* Collective: a number shared by the members that share memory, as far as the team can tell. */
    int (*node)(struct team *team, int64_t *node);

    /* Collective: tells the team where a task has its stream. */
    int (*join)(struct team *team, struct position position);

    /* A non-blocking maximum over the team: start_maxima gives this member's values and returns at
     * once, and finish_maxima waits for the result. */
    int (*start_maxima)(struct team *team, struct maxima values);
    int (*finish_maxima)(struct team *team, struct maxima *maxima);

    /* Collective: gives a second team of the same members, from malloc, that another thread may use
     * at the same time; or NULL if threads may not. */
    int (*duplicate)(struct team *team, int err, struct team **copy);

    /* Gives a link to this member's server, whose snapshot may take `most` bytes; or NULL if there
     * are no servers. */
    int (*connect)(struct team *team, int64_t most, struct server_link **link);

    /* Whether the means of communication are gone, so that every step fails at once. */
    bool (*has_ended)(const struct team *team);

    /* Collective; the last call. */
    int (*release)(struct team *team);
};

/* The public calls that members can mix up. Each starts with an exchange or a maximum, in which a
 * team of processes compares them. If they differ, that step and all later ones fail. */
enum call {
    IN_OPEN,
    IN_COLL_BOX_READ,
    IN_CLOSE,
    IN_SERIES_RESTART,
    IN_SERIES_DUE,
    IN_SERIES_BEGIN,
    IN_SERIES_END,
    IN_SERIES_CLOSE,
    IN_DESCRIPTION, /* whose calls compare themselves, and can go on after a difference */
};

struct team {
    const struct team_ops *ops;
    int rank, size;
    int threads; /* members per process, with consecutive ranks */
    enum call call;
};

/* A team of one. Its exchange leaves the messages where they are. */
struct team solo_team(void) SHARED(solo_team);

/* Replaces the outgoing messages with the incoming. `messages` may be NULL, if it is on all
 * members. The first has one number from 0 up, or NULL. */
int team_exchange(struct team *team, int err, struct messages *messages, int64_t *maximum)
    SHARED(team_exchange);
int team_exchange_many(struct team *team, int err, struct messages *messages,
                       struct maxima *maxima);

/* An exchange that also gives every member the root's *news, a structure no larger than the maxima.
 * They get it even if somebody has failed. */
#define TEAM_ANNOUNCE(team, err, messages, news)                                                   \
    team_announce(team, err, messages, news, sizeof(struct {                                       \
                      _Static_assert(sizeof *(news) <= sizeof(struct maxima), "too much news");    \
                      char bytes[sizeof *(news)];                                                  \
                  }))
int team_announce(struct team *team, int err, struct messages *messages, void *news, size_t size);

/* Collective: replaces each member's bytes with those of all, in the same order everywhere. All
 * have the same result. */
int team_pool(struct team *team, int err, struct buffer *bytes);

/* Its two halves: all bytes to the root, and the root's to all. */
int team_gather(struct team *team, int err, struct buffer *bytes);
int team_spread(struct team *team, int err, struct buffer *bytes);

/* Collective: sets *same to whether all members have given this number, which is not negative. */
int team_compare(struct team *team, int err, int64_t number, bool *same) SHARED(team_compare);

/* All members call this equally often, but it may wait only for their peers. Transfers between the
 * same two members, in one direction, must be adjacent, and in the same order on both sides. Errors
 * are not shared. */
int team_transfer(struct team *team, const struct transfer *transfers, size_t count);

static inline int team_agree(struct team *team, int err)
{
    return first_error(team_exchange(team, err, NULL, NULL), err);
}

static inline bool team_has_ended(const struct team *team)
{
    return team->ops->has_ended && team->ops->has_ended(team);
}

static inline int team_release(struct team *team)
{
    return team->ops->release ? team->ops->release(team) : 0;
}

#endif
