/* With any other compiler the modules pass a bare address (see unchecked.sed), and where an integer
 * is meant the compiler has seen to it that it has 8 bytes. */
#include "argument.h"

void argument_read(const struct descriptor *descriptor, struct argument *it)
{
    *it = (struct argument){.base = (char *)descriptor, .size = sizeof(int64_t)};
}
