/* sioncp: copies whole containers. */
#include "transfer.h"

int main(int argc, char **argv)
{
    return transfer_main(
        "sioncp",
        "Copies a container to TARGET, or several into the folder TARGET, with all\n"
        "their files. A copy is verified, keeps holes and appears "
        "atomically.\n" TRANSFER_OPTIONS_HELP,
        false, argc, argv);
}
