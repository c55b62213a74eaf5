/* Walking through one folder. */
#ifndef TOOLS_MANAGE_ENTRIES_H
#define TOOLS_MANAGE_ENTRIES_H

#include <stdbool.h>

/* From malloc, or NULL after a complaint. In the folder "." it is the bare name. */
char *entry_path(const char *folder, const char *name);

/* Visits the path of each entry in the order of their names, and says whether all were visited. */
bool visit_entries(const char *folder, void visit(const char *path, void *context), void *context);

#endif
