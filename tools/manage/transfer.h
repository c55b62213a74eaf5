/* The command line that sioncp and sionmv share. */
#ifndef TOOLS_MANAGE_TRANSFER_H
#define TOOLS_MANAGE_TRANSFER_H

#include <stdbool.h>

#define TRANSFER_OPTIONS_HELP                                                                      \
    "  -t, --target-directory=FOLDER  put all sources into FOLDER\n"                               \
    "  -T, --no-target-directory      never take TARGET for a folder\n"                            \
    "  -n, --no-clobber               skip a source whose target exists\n"                         \
    "  -f, --force                    undo -n, and replace an unclosed container even if\n"        \
    "                                 no lock tells whether its writer has ended\n"                \
    "  -p, --preserve                 keep permissions, owner and times, as a move does\n"         \
    "  -v, --verbose                  name each container\n"

/* Gives the exit status. */
int transfer_main(const char *name, const char *help, bool moves, int argc, char **argv);

#endif
