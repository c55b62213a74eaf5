/* What libsion's own tools need beyond the public interface. It may change in any release. */
#ifndef API_TOOLS_H
#define API_TOOLS_H

#include "base/base.h"

/* The words in force on a handle, the site's and the implied ones included, as in "w,sync,atomic".
 * The text is from malloc; NULL on failure. */
char *mode_in_force(int sid) SHARED(mode_in_force);

/* Lets sion_fwrite copy key-value records that are framed already. Returns 1, or 0 on failure. */
int write_records_raw(int sid) SHARED(write_records_raw);

#endif
