/* From the files that a shell's pattern matches to the containers that are meant. */
#ifndef TOOLS_MANAGE_OPERANDS_H
#define TOOLS_MANAGE_OPERANDS_H

#include <stdbool.h>

/* Takes out the other files of each container that is itself among the names. A container that is
 * only pending has no file under its name, so its pending file 0 is changed into that name. */
bool operands_reduce(char **names, int *count);

#endif
