/* sionmv: moves whole containers. */
#include "transfer.h"

int main(int argc, char **argv)
{
    return transfer_main(
        "sionmv",
        "Renames a container to TARGET, or moves several into the folder TARGET, with\n"
        "all their files. One of the two names always has the whole "
        "container.\n" TRANSFER_OPTIONS_HELP,
        true, argc, argv);
}
