/* Verifying and copying one closed physical file, whose index has been loaded. */
#ifndef CONTAINER_WHOLE_FILE_H
#define CONTAINER_WHOLE_FILE_H

#include "os/copy.h"

/* Reads all its data. The part is closed afterwards. */
int file_verify(struct part *part, const struct index *index);

/* Copies the data to an empty file, leaving holes alone, and verifies it there. Only then is the
 * copy closed, durably and with this index, so one that looks closed is whole. */
int file_copy(struct part *from, struct part *to, struct index *index, struct observer observer);

#endif
