/* sionrm: removes whole containers. */
#include <sion.h>

#include "../common/names.h"
#include "../common/tool.h"
#include "fileset/hold.h"
#include "operands.h"
#include "series/names.h"

static const struct tool sionrm = {
    .name = "sionrm",
    .options = TOOL_OPTIONS "fv",
    .synopsis = "CONTAINER...",
    .takes_more = true,
    .help = "Removes containers with all their files, and no other file.\n"
            "  -f, --force    pass over a name that has no container, and remove an unclosed\n"
            "                 one even if no lock tells whether its writer has ended\n"
            "  -v, --verbose  name each container\n",
    .long_options = {{"force", no_argument, NULL, 'f'}, {"verbose", no_argument, NULL, 'v'}},
};

static bool remove_one(const char *name, bool forces, bool verbose)
{
    bool done;
    int how = (forces ? WRITER_HAS_ENDED : 0) | (checkpoint_step(name) >= 0 ? NAMED_BY_SERIES : 0);
    if (!succeeds(name, remove_container(name, NULL, how, &done)))
        return tool_fail("%s", error_last_raw());
    if (done && verbose)
        tool_say("removed '%s'", name);
    return done || forces || tool_fail("%s: there is no container of this name", name);
}

int main(int argc, char **argv)
{
    bool forces = false, verbose = false;
    tool_start(&sionrm, argc, argv);
    for (int option; (option = tool_next_option());) {
        forces |= option == 'f';
        verbose |= option == 'v';
    }
    bool ok = optind < argc || forces || tool_fail("too few file names");
    int count = argc - optind;
    if (!operands_reduce(argv + optind, &count))
        return tool_finish(false);
    for (int i = 0; i < count; i++)
        ok &= remove_one(argv[optind + i], forces, verbose);
    return tool_finish(ok);
}
