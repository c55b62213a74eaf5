/* What happens to the disks between two jobs, by accident or by a user's hand. */
#ifndef TESTS_USER_H
#define TESTS_USER_H

#include "model.h"

/* Makes the nodes' disks. There is no backup yet. */
void set_up_disks(void);

/* Does one thing to the files of the survey, and tells the model. */
void meddle(struct model *model, const struct survey *survey, struct setting setting);

/* Makes the lease of a dead job look like one from another machine, where no death can be seen. */
void move_lease_elsewhere(void);

#endif
