/* What libsion's own tools need beyond the public interface. It may change in any release. */
#ifndef API_TOOLS_H
#define API_TOOLS_H

#include "base/base.h"

struct listed_file; /* see fileset/list.h */

/* The words in force on a handle, the site's and the implied ones included, as in "w,sync,atomic".
 * The text is from malloc; NULL on failure. */
char *mode_in_force(int sid) SHARED(mode_in_force);

/* Lets sion_fwrite copy key-value records that are framed already. Returns 1, or 0 on failure. */
int write_records_raw(int sid) SHARED(write_records_raw);

/* Visits all files that the container of this name has or should have, as fileset_list does. A
 * result of `visit` other than 0 ends the list. Returns 1; or 0, silently, with the cause in
 * sion_last_error. */
int list_container(const char *name, int visit(const struct listed_file *, void *context),
                   void *context) SHARED(list_container);

/* Removes all its files, and if `stage` is not NULL the staged files that were kept there. Returns
 * 1, or 0 on failure. */
int remove_container(const char *name, const char *stage) SHARED(remove_container);

#endif
