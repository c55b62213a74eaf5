/* sionls: a line for each container. Every file is first asked whose it is, and each name that
 * comes of that is described once. So a folder is listed once, however many files are lost. */
#include <search.h>
#include <stdio.h>
#include <sys/stat.h>

#include <sion.h>

#include "../common/names.h"
#include "../common/tool.h"
#include "describe.h"
#include "entries.h"
#include "listing.h"

enum { JSON = FIRST_LONG_OPTION };

/* The exit statuses of ls: for a file in a folder, and for the command line. */
enum trouble { NO_TROUBLE, MINOR, SERIOUS };

static const struct tool sionls = {
    .name = "sionls",
    .options = TOOL_OPTIONS,
    .synopsis = "[PATH...]",
    .takes_more = true,
    .usage_status = SERIOUS,
    .help = "Lists the containers that are named, or lie in the folders that are named. The\n"
            "default is the working folder. It reads only metadata.\n"
            "  --json         print an array of objects\n",
    .long_options = {{"json", no_argument, NULL, JSON}},
};

struct survey {
    struct listing listing;
    void *seen; /* a tree of names */
    enum trouble trouble;
};

static void note_trouble(struct survey *survey, enum trouble trouble)
{
    if (trouble > survey->trouble)
        survey->trouble = trouble;
}

static int by_name(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* Shows the container that is named by the first `length` bytes of `path`, unless it has been.
 * `if_none` is the complaint if there is none; it is NULL for a path that is one of its files. */
static bool show(struct survey *survey, const char *path, size_t length, const char *if_none)
{
    struct container_facts facts;
    char *name = strndup(path, length);
    char **entry = name ? tsearch(name, &survey->seen, by_name) : NULL;
    if (!entry || *entry != name) {
        free(name);
        return entry || tool_fail("%s: %s", path, strerror(ENOMEM));
    }
    if (!succeeds(name, describe(name, if_none ? NULL : path, &facts)))
        return tool_fail("%s", sion_last_error());
    if (facts.exists)
        return listing_add(&survey->listing, name, &facts);
    return !if_none || tool_fail("%s: %s", name, if_none);
}

static bool show_owner(struct survey *survey, const char *path, bool is_operand)
{
    size_t length;
    if (!succeeds(path, find_owner(path, &length)))
        return tool_fail("%s", sion_last_error());
    if (length)
        return show(survey, path, length, NULL);
    return !is_operand || show(survey, path, strlen(path), "it is not a container");
}

static void show_entry(const char *path, void *survey)
{
    if (!show_owner(survey, path, false))
        note_trouble(survey, MINOR);
}

static bool show_folder(struct survey *survey, const char *folder)
{
    return visit_entries(folder, show_entry, survey);
}

static void show_operand(struct survey *survey, const char *path)
{
    struct stat status;
    bool ok;
    if (!stat(path, &status))
        ok = S_ISDIR(status.st_mode) ? show_folder(survey, path) : show_owner(survey, path, true);
    else if (errno == ENOENT) /* it may have lost its file 0, or be pending */
        ok = show(survey, path, strlen(path), "No such file or directory");
    else
        ok = tool_fail("%s: %s", path, strerror(errno));
    note_trouble(survey, ok ? NO_TROUBLE : SERIOUS);
}

int main(int argc, char **argv)
{
    struct survey survey = {0};
    tool_start(&sionls, argc, argv);
    while (tool_next_option())
        survey.listing.as_json = true;
    if (optind == argc)
        show_operand(&survey, ".");
    for (int i = optind; i < argc; i++)
        show_operand(&survey, argv[i]);
    listing_end(&survey.listing);
    tdestroy(survey.seen, free);
    return tool_finish(true) ? SERIOUS : (int)survey.trouble;
}
