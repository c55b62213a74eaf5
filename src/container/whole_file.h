/* Verifying and copying one closed physical file, whose index has been loaded. */
#ifndef CONTAINER_WHOLE_FILE_H
#define CONTAINER_WHOLE_FILE_H

#include "os/part.h"

/* Reads all its data. The part is closed afterwards. */
int file_verify(struct part *part, const struct index *index);

/* A copy takes two steps. The first gives an empty file the header of an unclosed one. The second
 * copies the data, leaving holes alone, and verifies it in the copy. Only then is the copy closed,
 * durably and with this index, so one that looks closed is whole. `progress`, unless it is NULL, is
 * told the bytes of each step, and can end the copy with an error. */
int file_copy_begin(struct part *to, struct index *index);
int file_copy(struct part *from, struct part *to, struct index *index,
              int progress(int64_t bytes, void *context), void *context);

#endif
