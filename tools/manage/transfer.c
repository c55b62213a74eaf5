/* Finding the target of each source, as cp and mv do. */
#include "transfer.h"

#include <search.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sion.h>

#include "../common/names.h"
#include "../common/progress.h"
#include "../common/tool.h"
#include "describe.h"
#include "entries.h"
#include "operands.h"
#include "os/path.h"
#include "relocate.h"

struct request {
    struct transfer_options options;
    const char *folder;
    bool never_folder, verbose;
    void *arrived; /* a tree of the names that this run has made in the folder */
};

static bool transfer_one(const struct request *request, const char *from, const char *to,
                         bool *done)
{
    if (!succeeds(from, transfer_whole(from, to, &request->options, done)))
        return tool_fail("%s", error_last_raw());
    if (*done && request->verbose)
        tool_say("'%s' -> '%s'", from, to);
    return true;
}

static int by_name(const void *left, const void *right)
{
    return strcmp(left, right);
}

static bool transfer_into(struct request *request, const char *from)
{
    const char *base = path_base(from);
    char *to = entry_path(request->folder, base);
    if (!to)
        return false;
    bool ok, done = false;
    /* A move of a/x and b/x would otherwise lose the first. */
    if (!request->options.keeps_target && tfind(base, &request->arrived, by_name))
        ok = tool_fail("%s: it would replace %s, which has just been made", from, to);
    else
        ok = transfer_one(request, from, to, &done);
    free(to);
    if (done && !tsearch(base, &request->arrived, by_name)) {
        tool_note("%s", strerror(ENOMEM));
        exit(tool_finish(false));
    }
    return ok;
}

/* 0 if it is a folder, or else the errno that says why not. */
static int why_no_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) ? errno : S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
}

static void keep_name(void *name)
{
    (void)name; /* it is part of the command line */
}

/* Over all sources, since many small ones are long work too. */
static void start_progress(int count, char **names)
{
    long long total = 0;
    struct container_facts facts;
    for (int i = 0; i < count && isatty(STDERR_FILENO); i++)
        if (succeeds(names[i], describe(names[i], names[i], &facts)))
            total += min64(facts.size, facts.allocated);
    progress_start(total);
}

static bool transfer_all(struct request *request, int count, char **names)
{
    if (request->folder && request->never_folder)
        return tool_fail("-t and -T exclude each other");
    const char *target = names[count - 1];
    count -= !request->folder;
    if (!operands_reduce(names, &count))
        return false;
    start_progress(count, names);
    if (!request->folder) {
        if (!count || (count > 1 && request->never_folder))
            return tool_fail("too %s file names", count ? "many" : "few");
        if (request->never_folder ||
            (count == 1 && !ends_with(target, "/") && why_no_folder(target)))
            return transfer_one(request, names[0], target, &(bool){false});
        request->folder = target;
    }
    int code = why_no_folder(request->folder);
    if (code)
        return tool_fail("target %s: %s", request->folder, strerror(code));
    bool ok = true;
    for (int i = 0; i < count; i++)
        ok &= transfer_into(request, names[i]);
    tdestroy(request->arrived, keep_name);
    return ok;
}

int transfer_main(const char *name, const char *help, bool moves, int argc, char **argv)
{
    static struct tool tool = {
        .options = TOOL_OPTIONS "t:Tnfvp",
        .synopsis = "SOURCE... TARGET",
        .operands = 1,
        .takes_more = true,
        .long_options = {{"target-directory", required_argument, NULL, 't'},
                         {"no-target-directory", no_argument, NULL, 'T'},
                         {"no-clobber", no_argument, NULL, 'n'},
                         {"force", no_argument, NULL, 'f'},
                         {"verbose", no_argument, NULL, 'v'},
                         {"preserve", no_argument, NULL, 'p'}},
    };
    tool.name = name;
    tool.help = help;
    tool_start(&tool, argc, argv);
    struct request request = {.options = {.moves = moves, .advance = progress_advance}};
    for (int option; (option = tool_next_option());) {
        if (option == 't' && request.folder)
            return tool_finish(tool_fail("-t is given twice"));
        if (option == 't')
            request.folder = optarg;
        if (option == 'n' || option == 'f') {
            request.options.keeps_target = option == 'n';
            request.options.forces = option == 'f';
        }
        request.options.preserves |= option == 'p';
        request.never_folder |= option == 'T';
        request.verbose |= option == 'v';
    }
    return tool_finish(transfer_all(&request, argc - optind, argv + optind));
}
