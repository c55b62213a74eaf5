/* The one open protocol, in four exchanges however many files and blocks there are:
 *
 *   1. members -> root      claims
 *   2. root    -> leaders   briefs: for each file, the claims in it              (plan.c)
 *   3. leaders -> members   seats: where each stream lies, and what it holds     (lead.c, seat.c)
 *   4. all agree
 *
 * A writer's close takes two more: members report their streams to the leaders, who write the
 * indexes, and all agree. */
#ifndef CONTAINER_PROTOCOL_H
#define CONTAINER_PROTOCOL_H

#include "container/container.h"
#include "container/names.h"

/* Step 1: what comes before a member's claims. */
struct terms {
    uint32_t base_name; /* as a checksum */
    int32_t kind, wants, nclaims;
    int32_t placing, files, fsblksize;
};

/* The root's view. */
struct plan {
    const struct container *container;
    struct terms terms;
    struct claim *claims;
    int nclaims;
    struct overview overview;

    struct lead head; /* file 0 of a container that exists */
    struct place *mapping;
    int64_t *labels;
    int64_t identity, mark, created;
};

/* Step 2. Followed by the prefix, the claims, for file 0 the mapping and the labels, and the
 * hosts of buddy copies. */
struct brief {
    int64_t identity;      /* of the container that exists */
    int64_t mark, created; /* for writing */
    int32_t file, slots, nclaims;
    int32_t fsblksize;
    int32_t has_mapping, has_labels, unused;
    int32_t files;
};

/* claim.c */
struct terms terms_of(const struct container *container, const struct request *request);
int send_claims(struct container *container, const struct request *request, int err,
                struct messages *messages, int *steps);

/* open.c. Both are collective. */
int seat_members(struct container *container, int err);
int begin_files(struct container *container, int err);

/* plan.c */
int plan_collect(struct plan *plan, const struct messages *messages);

/* Replaces the claims in the messages with briefs. */
int plan_make(struct plan *plan, struct messages *messages);

/* Collective: delivers the briefs, and tells every member the overview. */
int plan_announce(struct container *container, struct plan *plan, int err,
                  struct messages *messages);
void plan_free(struct plan *plan);

/* place.c: settles the file and slot of every claim, in a new container. */
int place_claims(struct plan *plan);
void place_in_parts(struct plan *plan);
int check_each_task_once(struct plan *plan);
int by_file_and_slot(const void *left, const void *right);

/* locate.c: the same in one that exists, whose file 0 is loaded. */
int locate_claims(struct plan *plan, const struct messages *claims);

/* lead.c */
bool lead_verifies(const struct container *container);
int lead_load_head(const struct container *container, struct lead *head);
int leads_accept(struct container *container, const struct messages *briefs, struct lead *head);
int lead_take_claims(struct lead *lead, struct reader *text, int count);
int lead_name(const struct container *container, struct lead *lead, int copy);
int lead_create(const struct container *container, struct lead *lead);
int lead_close(const struct container *container, struct lead *lead);

/* Removes a file that nobody else has a claim to, after an error. */
void lead_discard(const struct container *container, const struct lead *lead);
int lead_arrange(const struct container *container, struct lead *lead, int group_size);
void lead_free(struct lead *lead);

/* Lets go of the descriptor, if the member leads more files than it may keep open. */
int lead_rest(const struct container *container, struct lead *lead);

/* seat.c */
void seats_send(const struct container *container, const struct lead *lead,
                struct messages *messages);
int seats_take(struct container *container, const struct messages *messages);

#endif
