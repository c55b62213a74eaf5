/* sionls: a line for each container, and a report on each series. Every file is first asked whose
 * it is, and each name that comes of that is described once. So a folder is not listed again for
 * files that are lost. */
#include <search.h>
#include <stdio.h>
#include <sys/stat.h>

#include <sion.h>

#include "../common/names.h"
#include "../common/tool.h"
#include "describe.h"
#include "entries.h"
#include "listing.h"

enum { JSON = FIRST_LONG_OPTION, SERIES };

/* The exit statuses of ls: for a file in a folder, and for the command line. */
enum trouble { NO_TROUBLE, MINOR, SERIOUS };

static const struct tool sionls = {
    .name = "sionls",
    .options = TOOL_OPTIONS,
    .synopsis = "[PATH...]",
    .takes_more = true,
    .usage_status = SERIOUS,
    .help = "Lists the containers that are named, or lie in the folders that are named. The\n"
            "default is the working folder. It reads only metadata. For the folder of a series\n"
            "it also tells when each step was written, which one a restart takes,\n"
            "what is set aside, and whether a job is writing.\n"
            "  --json         print an array of objects\n"
            "  --series       print only the report on each folder's series\n",
    .long_options = {{"json", no_argument, NULL, JSON}, {"series", no_argument, NULL, SERIES}},
};

struct seen {
    char *name;
    struct container_facts facts;
};

struct survey {
    struct listing listing;
    void *seen;                  /* a tree of struct seen */
    struct series_facts *series; /* of the folder that is being listed, or NULL */
    enum trouble trouble;
};

static void note_trouble(struct survey *survey, enum trouble trouble)
{
    if (trouble > survey->trouble)
        survey->trouble = trouble;
}

static int by_name(const void *left, const void *right)
{
    const struct seen *a = left, *b = right;
    return strcmp(a->name, b->name);
}

static void seen_free(void *entry)
{
    struct seen *seen = entry;
    if (seen)
        free(seen->name);
    free(seen);
}

/* The entry for the first `length` bytes of `path`, or NULL if there is no memory for it. */
static struct seen *look_up(struct survey *survey, const char *path, size_t length, bool *is_new)
{
    struct seen *seen = calloc(1, sizeof *seen), **entry = NULL;
    if (seen && (seen->name = strndup(path, length)))
        entry = tsearch(seen, &survey->seen, by_name);
    *is_new = entry && *entry == seen;
    if (!*is_new)
        seen_free(seen);
    return entry ? *entry : NULL;
}

/* Shows the container that is named by the first `length` bytes of `path`, unless it has been.
 * `if_none` is the complaint if there is none; it is NULL for a path that is one of its files. */
static bool show(struct survey *survey, const char *path, size_t length, const char *if_none)
{
    bool is_new;
    struct seen *seen = look_up(survey, path, length, &is_new);
    if (!seen)
        return tool_fail("%s: %s", path, strerror(ENOMEM));
    struct container_facts *facts = &seen->facts;
    if (is_new && !succeeds(seen->name, describe(seen->name, if_none ? NULL : path, facts))) {
        facts->exists = false;
        return tool_fail("%s", error_last_raw());
    }
    if (!facts->exists)
        return !is_new || !if_none || tool_fail("%s: %s", seen->name, if_none);
    if (survey->series)
        series_facts_add(survey->series, facts);
    return !is_new || listing_add(&survey->listing, seen->name, facts,
                                  survey->series ? role_in(survey->series, facts) : NO_ROLE);
}

static bool show_owner(struct survey *survey, const char *path, bool is_operand)
{
    size_t length;
    if (!succeeds(path, find_owner(path, &length)))
        return tool_fail("%s", error_last_raw());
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
    struct series_facts series;
    bool ok = series_facts_start(&series, folder);
    if (ok && (series.peek.is_series || survey->listing.only_series))
        survey->series = &series;
    ok = ok && visit_entries(folder, show_entry, survey);
    /* One name like a checkpoint's among other containers does not make a series. */
    bool is_series = series.peek.has_record || series.peek.has_damaged_record ||
                     !series.has_others || !series.steps.size;
    if (ok && survey->series && (is_series || survey->listing.only_series)) {
        if (!series_facts_finish(&series))
            note_trouble(survey, MINOR);
        ok = listing_add_series(&survey->listing, &series);
    }
    survey->series = NULL;
    series_facts_free(&series);
    return ok;
}

static void show_operand(struct survey *survey, const char *path)
{
    struct stat status;
    bool ok;
    int failure = stat(path, &status) ? errno : 0;
    if (!failure && S_ISDIR(status.st_mode))
        ok = show_folder(survey, path);
    else if (survey->listing.only_series)
        ok = tool_fail("%s: %s", path, strerror(failure ? failure : ENOTDIR));
    else if (!failure)
        ok = show_owner(survey, path, true);
    else if (failure == ENOENT) /* it may have lost its file 0, or be pending */
        ok = show(survey, path, strlen(path), "No such file or directory");
    else
        ok = tool_fail("%s: %s", path, strerror(failure));
    note_trouble(survey, ok ? NO_TROUBLE : SERIOUS);
}

int main(int argc, char **argv)
{
    struct survey survey = {0};
    tool_start(&sionls, argc, argv);
    for (int option; (option = tool_next_option());) {
        survey.listing.as_json |= option == JSON;
        survey.listing.only_series |= option == SERIES;
    }
    if (optind == argc)
        show_operand(&survey, ".");
    for (int i = optind; i < argc; i++)
        show_operand(&survey, argv[i]);
    listing_end(&survey.listing);
    tdestroy(survey.seen, seen_free);
    return tool_finish(true) ? SERIOUS : (int)survey.trouble;
}
