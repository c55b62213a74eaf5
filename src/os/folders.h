/* Making, listing and removing folders. */
#ifndef OS_FOLDERS_H
#define OS_FOLDERS_H

#include "os/path.h"

/* Making one that is there succeeds. The second syncs the folder, and its name. */
int folder_make(const char *path, unsigned permissions);
int folder_make_durably(const char *path, unsigned permissions);

/* Makes a folder and those above it, as far as they are missing. Fails unless it can be listed. */
int folder_provide(const char *path);

/* Fails unless this process may create files in the folder. */
int folder_check_writable(const char *path);

/* Removes an empty folder, or a folder and the files in it. Removing what is not there succeeds. */
int folder_remove(const char *path);
int folder_remove_flat(const char *path);

/* Links are not followed. */
enum entry_type { A_FILE, A_LINK, A_FOLDER };

/* Visits the entries of a folder, by name and in any order, up to the first error. */
typedef int entry_visitor(const char *name, enum entry_type type, void *context);
int folder_visit(const char *path, entry_visitor *visit, void *context);

/* Visits, by path, the entries of a folder whose paths start with `path`, and goes on after an
 * error. A folder that may not be listed has none. */
typedef int path_visitor(const char *path, void *context);
int folder_visit_alike(const char *path, path_visitor *visit, void *context);

/* The number of the folder's inode; 0 on a file system where that may change with each mount. */
int folder_lasting_inode(const char *path, int64_t *inode);

#endif
