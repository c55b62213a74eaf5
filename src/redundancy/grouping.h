/* Parity groups in terms of an inventory. The groups in force are a list in its scheme state. */
#ifndef REDUNDANCY_GROUPING_H
#define REDUNDANCY_GROUPING_H

#include "redundancy/parity_file.h"

/* What fails as one: for a writer a node, in a recovery a folder. */
enum unit_of_loss { NODE, FOLDER, FILE_ALONE };

int form_groups(const struct inventory *inventory, enum unit_of_loss unit, int wished_size,
                struct buffer *list);

/* What is known of each original while parity is made: its group, and that group's coding. */
struct membership {
    const struct parity_group *group;
    int position;
    size_t coding; /* counted from 1, and kept with the group's first file */
};

/* By file, for the groups in force. */
int list_members(const struct inventory *inventory, struct membership **members);

/* The groups that sound parity files name. After a regrouping that was cut short, they overlap. */
struct found_groups {
    struct buffer list;
    size_t *of_instance; /* counted from 1 */
};

/* Collective: verifies the parity files. The result must be freed, even after an error. */
int find_groups(struct inventory *inventory, int err, struct found_groups *found);
void found_free(struct found_groups *found);

/* The sound parity file of this group at that place, as an instance; or -1. */
int64_t parity_in(const struct inventory *inventory, const struct found_groups *found,
                  const struct parity_group *group, int layer, int position);

/* The scheme's review. It leaves the groups that are now to be in force. */
int review_groups(struct inventory *inventory);

#endif
