/* A team is the tasks that open a container together. It knows nothing of the format.
 *
 * All of the protocol rests on one collective step, the exchange. In it every member
 *
 * - posts any number of messages to any members, and collects those addressed to it;
 * - reports its error, if it has one. If any has, all come back with an error and with no messages;
 * - casts a maximum, a number from 0 up, and learns the highest.
 *
 * A member can also fail alone, while collecting its messages; the others hear of that in the next
 * exchange. So nobody ever leaves a protocol early. Members carry their error through the remaining
 * steps, branch only on maxima, and end with an exchange that has no messages. */
#ifndef TEAM_TEAM_H
#define TEAM_TEAM_H

#include "team/messages.h"

/* The member that plans each open. */
#define ROOT 0

/* The tasks for which one collector writes. */
struct group {
    int32_t collector;                 /* a member */
    int32_t collector_slot, last_slot; /* the group's range in its file */
    int32_t nsenders;
};

/* What one task brings to a collective write. */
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
    int32_t fsblksize;

    /* Runs at the collector for `size` bytes of a write, of which `done` came before. */
    int (*store)(const struct relay *relay, const struct relayed_write *write, int64_t done,
                 const void *bytes, int64_t size, enum sender sender);
};

#define RELAY_BUFFER (512 * KiB)

/* Where a task sits in a container. */
struct position {
    int file, files, slot, slots;
};

struct team;

/* All but the exchange may be NULL. */
struct team_ops {
    size_t size;       /* of the structure that starts with the team; it is moved by copying */
    bool through_root; /* all messages passes through the root's memory */
    int (*exchange)(struct team *team, int err, struct messages *messages, int64_t *maximum);

    /* Brings the senders' writes to their collector, and sets the result of each. */
    void (*relay)(struct team *team, const struct relay *relay);

    /* Collective: a number shared by the members of one node, as far as the team can tell. */
    int (*node)(struct team *team, int64_t *node);

    /* Collective: tells the team where a reader has found its stream. */
    int (*join)(struct team *team, struct position position);

    /* The name of a physical file, from malloc; *path stays NULL for the usual one. */
    int (*name)(struct team *team, const char *name, int file, char **path);

    /* Whether the means of communication are gone, so that every step fails at once. */
    bool (*has_ended)(const struct team *team);

    /* Collective; the last call. */
    int (*release)(struct team *team);
};

struct team {
    const struct team_ops *ops;
    int rank, size;
    int threads; /* members per process, with consecutive ranks */
};

/* A team of one. Its exchange leaves the messages where it is. */
struct team solo_team(void) SHARED(solo_team);

/* Replaces the outgoing messages with the incoming. `messages` and `maximum` may be NULL. */
int team_exchange(struct team *team, int err, struct messages *messages, int64_t *maximum)
    SHARED(team_exchange);

/* Collective: replaces each member's bytes with those of all, in the same order everywhere. */
int team_pool(struct team *team, int err, struct buffer *bytes);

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
