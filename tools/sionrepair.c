/* sionrepair: makes a container whole after its writer died, or after files were lost. The library
 * does the work and gives a count; the list of files before and after tells which work that was. */
#include <errno.h>
#include <string.h>

#include <sion.h>

#include "common/files.h"
#include "common/tool.h"

enum { DRY_RUN = FIRST_LONG_OPTION, FORCE, STAGE };

static const struct tool sionrepair = {
    .name = "sionrepair",
    .options = TOOL_OPTIONS,
    .long_options = {{"dry-run", no_argument, NULL, DRY_RUN},
                     {"force", no_argument, NULL, FORCE},
                     {"stage", required_argument, NULL, STAGE}},
    .synopsis = "FILE",
    .operands = 1,
    .help =
        "Make the container FILE readable after its writer died, and say what each task keeps:\n"
        "at least what it wrote before its last sion_flush. Finish a commit that was cut short,\n"
        "and rebuild lost and damaged files from their redundancy. A sound file is left alone.\n\n"
        "  --dry-run      only say what would be done\n"
        "  --force        close files even if no lock tells whether their writer has ended\n"
        "  --stage DIR    finish the copy of a staged container from this node's DIR\n",
};

struct request {
    bool dry_run, force;
    const char *stage;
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

/* Redundancy files open like a container, and a repair would give them redundancy of their own. */
static bool is_no_redundancy(const char *path)
{
    struct stat status;
    struct files files;
    if (stat(path, &status) != 0)
        return true;
    if (!files_list_around(&files, path))
        return false;
    bool ok = true;
    for (size_t i = files.originals; ok && i < files.count; i++)
        if (files.items[i].inode.device == status.st_dev &&
            files.items[i].inode.number == status.st_ino && files.items[i].summary.stamp.layers)
            ok = tool_fail("%s is the %s; run sionrepair %s", path, role_of(&files.items[i]).text,
                           files.items->path);
    files_free(&files);
    return ok;
}

static int64_t identity_of(const struct files *files)
{
    for (size_t i = 0; i < files->count; i++)
        if (files->items[i].is_present)
            return files->items[i].summary.stamp.identity;
    return 0;
}

static bool has_unclosed(const struct files *files)
{
    for (size_t i = 0; i < files->originals; i++)
        if (files->items[i].is_present && files->items[i].summary.is_open)
            return true;
    return false;
}

static void name_rebuilt(const struct files *before, const struct files *after)
{
    for (size_t i = 0; i < before->count && i < after->count; i++) {
        const struct listed_file *file = &after->items[i];
        if (file->is_present && !is_same_inode(&file->inode, &before->items[i].inode))
            tool_say("rebuilt %s (%s)", file->path, role_of(file).text);
    }
}

static void report_steps(const struct request *request, const struct files *before,
                         const struct files *after, int count)
{
    bool dry = request->dry_run;
    if (request->stage && identity_of(before) != identity_of(after)) {
        tool_say("finished the copy from %s, and its commit", request->stage);
        return;
    }
    int renamed = 0;
    for (size_t i = 0; i < before->count; i++)
        renamed += before->items[i].is_pending;
    if (renamed)
        tool_say("%s a commit that was cut short, by renaming %d file(s)",
                 dry ? "would finish" : "finished", renamed);
    if (count <= renamed)
        return;
    if (has_unclosed(before) || (before->count == before->originals && !request->stage)) {
        tool_say("%s %d file(s) that the writer had left open", dry ? "would close" : "closed",
                 count - renamed);
    } else if (before->count == before->originals) {
        tool_say("%s what the finished copy had left in %s", dry ? "would remove" : "removed",
                 request->stage);
    } else {
        name_rebuilt(before, after);
        tool_say("%s %d lost or damaged file(s)", dry ? "would rebuild" : "rebuilt",
                 count - renamed);
    }
}

static bool report(const char *path, const struct request *request, const struct files *before,
                   int count, const struct tally *saved)
{
    bool dry = request->dry_run;
    if (request->stage && saved->tasks == 0) {
        /* A dry run cannot see into a container that is on its way. */
        tool_say("%s has not arrived: would copy %d file(s) from %s", path, count, request->stage);
        return true;
    }
    if (count == 0) {
        tool_say("%s is sound: nothing to repair (sionverify checks its data)", path);
        return true;
    }
    struct files after;
    if (!files_list(&after, path))
        return false;
    report_steps(request, before, &after, count);
    files_free(&after);
    if (saved->tasks) /* nor into a file that is yet to be rebuilt */
        tool_say("%s %d physical file(s) of %s: %s %lld bytes of %d task(s)",
                 dry ? "would repair" : "repaired", count, path, dry ? "would save" : "saved",
                 saved->bytes, saved->tasks);
    return true;
}

static bool repair(const char *path, const struct request *request)
{
    const char *stage = request->stage;
    if ((stage && !fits_a_mode(stage)) || !is_no_redundancy(path))
        return false;
    char mode[sizeof "dryrun,force,stage=" + PATH_MAX];
    snprintf(mode, sizeof mode, "%s%s%s%s", request->dry_run ? "dryrun," : "",
             request->force ? "force," : "", stage ? "stage=" : "", stage ? stage : "");

    struct files before;
    if (!files_list(&before, path))
        return false;
    struct tally saved = {0};
    int count = sion_repair(path, mode, report_task, &saved);
    bool ok = count < 0 ? tool_fail("cannot repair %s", path)
                        : report(path, request, &before, count, &saved);
    files_free(&before);
    return ok;
}

int main(int argc, char **argv)
{
    struct request request = {0};

    tool_start(&sionrepair, argc, argv);
    tool_ignore_tuning();
    for (int option; (option = tool_next_option());) {
        request.dry_run |= option == DRY_RUN;
        request.force |= option == FORCE;
        if (option == STAGE)
            request.stage = optarg;
    }
    return tool_finish(repair(argv[optind], &request));
}
