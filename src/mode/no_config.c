/* In place of config.c, for a build without inih. */
#include "mode/site.h"

int config_read(const char *path, const char *name, struct buffer *words)
{
    (void)name, (void)words;
    return fail_in(path, E_TOO_NEW, "SION_CONFIG is set, but libsion was built without inih");
}
