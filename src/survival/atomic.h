/* Replacing a container so that its name holds the old one or the new one, whole, at every moment.
 *
 * All files are written under pending names and synced. Renaming file 0 is the commit. The other
 * files follow; until they have, a reader who finds that one has another identity than file 0 takes
 * the pending one. A later writer finishes those renames before it reuses the pending names. */
#ifndef SURVIVAL_ATOMIC_H
#define SURVIVAL_ATOMIC_H

#include "container/container.h"

/* The identity of the closed file at `path`; 0 if there is no such file, or it has none. */
int identity_at(const char *path, int64_t *identity);

/* Finishes the replacement of `home` if the file that is pending for it has that identity. */
int atomic_roll_forward(const char *home, int64_t identity);

/* Fails unless the file that is pending for `home` is closed and has that identity. */
int atomic_check_pending(const char *home, int64_t identity);

/* The number of files of the container at `home`, or of the one that is pending for it. */
int atomic_count_files(const char *home, bool pending, int *files);

/* Commits by renaming the pending file 0. `*committed` can be true after an error, if the old file
 * could not be put back. */
int atomic_commit(const char *home, int64_t identity, bool *committed);

/* Removes what earlier containers of that name, with more files or copies, have left. */
int atomic_sweep(const char *home, int files, int copies);

/* Collective: before the leaders create their files, and after they have closed them. */
int atomic_begin(struct container *container, int err);
int atomic_end(struct container *container, int err);

#endif
