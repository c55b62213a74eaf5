/* The one open protocol, in four exchanges however many files and blocks there are:
 *
 *   1. members -> root      claims                                               (claim.c)
 *   2. root    -> leaders   a plan for each file, with the claims in it          (plan.c, leader.c)
 *   3. leaders -> members   extents: where each stream lies, and what it holds   (extents.c)
 *   4. all agree
 *
 * A writer's close takes two more: members report their streams to the leaders, who write the
 * indexes, and all agree. This header is for the files of this folder alone. */
#ifndef CONTAINER_PROTOCOL_H
#define CONTAINER_PROTOCOL_H

#include "container/container.h"

/* Step 1: the start of a member's message, which its claims follow. The root checks that all
 * members agree on the name, the kind, the placing, the files and the block size. */
struct terms {
    uint32_t base_name; /* as a checksum */
    int32_t kind, wants, nclaims;
    int32_t placing, files, fsblksize;
};

/* The root's view. The other members use only `loaded`. */
struct plan {
    const struct container *container;
    struct terms terms;
    struct claim *claims;
    int nclaims;
    struct overview overview;

    struct recovered loaded;
    const struct index *head; /* of file 0, or of the later file that was named, if it exists */
    struct place *mapping;
    int64_t *labels;
    int64_t mark, created;
};

/* Step 2. Followed by the prefix, the claims, and for file 0 the mapping and the labels. */
struct file_plan {
    int64_t identity;      /* of the container that exists */
    int64_t mark, created; /* for writing */
    int32_t file, slots, nclaims;
    int32_t fsblksize;
    int32_t has_mapping, has_labels;
};

/* claim.c */
struct terms terms_of(const struct container *container, const struct request *request);
int send_claims(struct container *container, const struct request *request, int err,
                struct messages *messages);

/* plan.c */

/* Replaces the claims in the messages with the plans of the files. */
int plan_make(struct plan *plan, struct messages *messages);

/* Collective: delivers those, and tells every member the overview. */
int plan_announce(struct container *container, struct plan *plan, int err,
                  struct messages *messages);
void plan_free(struct plan *plan);

/* place.c: settles the file and slot of every claim, in a new container. */
int place_claims(struct plan *plan);
int check_each_task_once(struct plan *plan);
int by_file_and_slot(const void *left, const void *right);

/* locate.c: the same in one that exists. */
int locate_claims(struct plan *plan, const struct messages *claims);

/* owned.c */
bool container_verifies(const struct container *container);

/* leader.c */
int accept_plans(struct container *container, const struct messages *plans,
                 struct recovered *loaded);
int arrange_slots(const struct container *container, struct owned_file *file, int group_size);

/* Whether the chunks of different members can lie in one page of memory. */
bool shares_pages(const struct container *container, const struct index *index);

/* Collective: empties the led files, and gives them the headers of an open container. */
int begin_files(struct container *container, int err);

/* extents.c. Collective: step 3. */
int share_extents(struct container *container, int err);

/* append.c */

/* At the root. The first says whether there is anything to append to. */
int append_find(struct plan *plan, int err, bool *exists);
int append_check(struct plan *plan);

/* At a leader who has loaded the file. */
int append_adopt(struct container *container, struct owned_file *file,
                 const struct file_plan *plan);

/* At a member who has its extents: saves each stream's fills and checksums in a progress record,
 * since new data will overwrite the old tables. */
int append_secure(struct container *container);

/* Collective: the point after which a kill needs a repair. */
int append_begin(struct container *container, int err);

#endif
