/* Walking through one folder. */
#ifndef TOOLS_MANAGE_ENTRIES_H
#define TOOLS_MANAGE_ENTRIES_H

#include <stdbool.h>

/* Visits the path of each entry in the order of their names. In the folder "." a path is the bare
 * name. The result says whether all were visited. */
bool visit_entries(const char *folder, void visit(const char *path, void *context), void *context);

#endif
