/* sionpack: stores a folder with all its files in one container. */
#include "../common/tool.h"
#include "pack.h"

enum { ALONE = FIRST_LONG_OPTION };

static const struct tool sionpack = {
    .name = "sionpack",
    .options = TOOL_OPTIONS,
    .synopsis = "DIR OUT",
    .operands = 2,
    .help = "Store the folder DIR, with all that is in it, in the container OUT.\n"
            "Under mpiexec the ranks share the work. An existing OUT is replaced only once the\n"
            "new one is complete. sionunpack gives the files back.\n\n"
            "  --alone        work alone, even if started as a rank of an MPI job\n",
    .long_options = {{"alone", no_argument, NULL, ALONE}},
};

int main(int argc, char **argv)
{
    static struct pack pack;
    bool is_alone = false;

    tool_start(&sionpack, argc, argv);
    tool_ignore_tuning();
    for (int option; (option = tool_next_option());)
        is_alone |= option == ALONE;
    const char *folder = argv[optind];
    pack.output = argv[optind + 1];
    pack.ranks = is_alone ? alone : ranks_join();

    /* The root goes first, so that a wrong name is reported once. */
    const struct ranks *ranks = &pack.ranks;
    bool is_root = ranks->rank == 0;
    pack.tree.top = pack.tree.folder = -1;
    bool ok = ranks->agree(!is_root || (tree_open(&pack.tree, folder) && walk(&pack))) &&
              ranks->agree(is_root || tree_open(&pack.tree, folder)) && survey(&pack) &&
              store(&pack);

    tree_close(&pack.tree);
    buffer_free(&pack.paths);
    buffer_free(&pack.index);
    free(pack.items);
    ranks->leave();
    return tool_finish(ok);
}
