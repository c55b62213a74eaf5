/* The paths of a container's files, and replacing a file as the library does. Each gives false with
 * the cause in error_last_raw. Only the first two are silent then. */
#ifndef TOOLS_NAMES_H
#define TOOLS_NAMES_H

#include <stdbool.h>

/* Turns the result of a function of the core into a tool's. `name` is what it was called for. */
bool succeeds(const char *name, int err);

/* Visits every path that writing a container of this name and so many files may replace or remove,
 * whatever is there now. A path may come twice, or lead nowhere. A result of `visit` other than 0
 * ends the visits. */
bool visit_names(const char *name, int files, int visit(const char *path, void *context),
                 void *context);

/* Where physical file `number` belongs, with links followed, in PATH_MAX bytes. With `pending`,
 * where it is written before that. */
bool locate_file(const char *name, int number, bool pending, char *path);

/* The first makes the pending file of any file, empty and with the attributes of the present one.
 * The second renames it, and waits for the disk if there is a file to lose. */
bool begin_replacement(const char *name);
bool commit_replacement(const char *name);

/* Removes the staged files that a parallel writer with these words has kept on this node. */
bool remove_staged_files(const char *name, const char *words);

#endif
