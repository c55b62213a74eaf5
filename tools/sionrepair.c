/* sionrepair: closes a container whose writer died. The library does the work. */
#include <errno.h>
#include <string.h>

#include <sion.h>

#include "common/tool.h"

enum { DRY_RUN = FIRST_LONG_OPTION, STAGE };

static const struct tool sionrepair = {
    .name = "sionrepair",
    .options = TOOL_OPTIONS,
    .long_options = {{"dry-run", no_argument, NULL, DRY_RUN},
                     {"stage", required_argument, NULL, STAGE}},
    .synopsis = "FILE",
    .operands = 1,
    .help =
        "Make the container FILE readable after its writer died, and say what each task keeps:\n"
        "at least what it wrote before its last sion_flush. A sound file is left alone.\n\n"
        "  --dry-run      only say what would be saved\n"
        "  --stage DIR    finish the copy of a staged container from this node's DIR\n",
};

struct tally {
    int tasks;
    sion_int64 bytes;
};

static void report_task(void *context, int task, sion_int64 bytes)
{
    struct tally *saved = context;
    saved->tasks++;
    saved->bytes += bytes;
    tool_say("task %d: %lld bytes", task, bytes);
}

/* A comma would end the mode word, and make more words of the rest. */
static bool fits_a_mode(const char *stage)
{
    if (!*stage || strchr(stage, ','))
        return tool_fail("--stage takes the name of a folder, without a comma, not '%s'", stage);
    return strlen(stage) < PATH_MAX || tool_fail("%s: %s", stage, strerror(ENAMETOOLONG));
}

static bool repair(const char *path, bool dry_run, const char *stage)
{
    if (stage && !fits_a_mode(stage))
        return false;
    char mode[sizeof "dryrun,stage=" + PATH_MAX];
    snprintf(mode, sizeof mode, "%s%s%s", dry_run ? "dryrun," : "", stage ? "stage=" : "",
             stage ? stage : "");

    struct tally saved = {0};
    int files = sion_repair(path, mode, report_task, &saved);
    if (files < 0)
        return tool_fail("cannot repair %s", path);
    if (stage && saved.tasks == 0) /* a dry run cannot see into a container that is on its way */
        tool_say("%s has not arrived: would copy %d file(s) from %s", path, files, stage);
    else if (files == 0)
        tool_say("%s is sound: nothing to repair (sionverify checks its data)", path);
    else
        tool_say("%s %d physical file(s) of %s: %s %lld bytes of %d task(s)",
                 dry_run ? "would repair" : "repaired", files, path,
                 dry_run ? "would save" : "saved", saved.bytes, saved.tasks);
    return true;
}

int main(int argc, char **argv)
{
    bool dry_run = false;
    const char *stage = NULL;

    tool_start(&sionrepair, argc, argv);
    for (int option; (option = tool_next_option());) {
        if (option == DRY_RUN)
            dry_run = true;
        else if (option == STAGE)
            stage = optarg;
    }
    return tool_finish(repair(argv[optind], dry_run, stage));
}
