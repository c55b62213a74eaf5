/* sionrun: runs a job until its run is finished. */
#include "../common/names.h"
#include "../common/tool.h"
#include "mode/syntax.h"
#include "rescue.h"
#include "supervisor.h"

enum { TRIES = FIRST_LONG_OPTION, HANG, RESCUE };

static const struct tool sionrun = {
    .name = "sionrun",
    .options = "+" TOOL_OPTIONS,
    .synopsis = "FOLDER -- COMMAND...",
    .operands = 1,
    .takes_more = true,
    .help = "Runs a command until the run in FOLDER, the folder of its series, is finished.\n"
            "  --tries=N      give up after N tries in a row that commit nothing new (3)\n"
            "  --hang=TIME    end a job that has not called the series for so long, as in 30m\n"
            "  --rescue       run no command, but copy the newest checkpoint from the nodes'\n"
            "                 disks to FOLDER; start it with srun or mpirun\n",
    .long_options = {{"tries", required_argument, NULL, TRIES},
                     {"hang", required_argument, NULL, HANG},
                     {"rescue", no_argument, NULL, RESCUE}},
};

static bool read_hang(int64_t *hang)
{
    struct word word = {{"--hang", strlen("--hang")},
                        trimmed((struct slice){optarg, (int)strnlen(optarg, INT_MAX)})};
    if (!succeeds(NULL, word_as_duration(&word, hang)))
        return tool_fail("%s", error_last_raw());
    return *hang > 0 || tool_fail("--hang takes a duration above 0");
}

static int run(struct supervisor *it)
{
    if (!become_supervisor())
        return EXIT_FAILURE;
    bool is_watched = succeeds(it->folder, watch_begin(&it->watch, it->folder)) ||
                      tool_fail("%s", error_last_raw());
    int status = is_watched ? supervise(it) : EXIT_FAILURE;
    watch_end(&it->watch);
    return status;
}

int main(int argc, char **argv)
{
    struct supervisor it = {.most_tries = 3};
    bool rescues = false;
    tool_start(&sionrun, argc, argv);
    for (int option; (option = tool_next_option());) {
        rescues |= option == RESCUE;
        if (option == TRIES)
            it.most_tries = tool_option_number(1, INT_MAX);
        if (option == HANG && !read_hang(&it.hang))
            return EXIT_FAILURE;
    }
    it.folder = argv[optind];
    if (rescues)
        return tool_finish(optind + 1 == argc ? rescue(it.folder)
                                              : tool_fail("--rescue takes only the folder"));
    if (optind + 2 >= argc || strcmp(argv[optind + 1], "--") != 0 || !*it.folder)
        return tool_finish(
            tool_fail("give the options, the series' folder, -- and the command, in that order"));
    it.arguments = argv + optind + 2;
    return run(&it);
}
