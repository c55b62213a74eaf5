/* The second half of sionverify's check. */
#ifndef TOOLS_VERIFY_H
#define TOOLS_VERIFY_H

#include <stdbool.h>

/* Reads the redundancy files of a container, and says how to mend what is lost or damaged. True if
 * they and the originals are all sound. */
bool check_redundancy(const char *path, bool originals_are_sound);

#endif
