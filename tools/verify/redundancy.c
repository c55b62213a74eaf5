/* Checking redundancy files. Each is read alone, since any of the others may be lost. */
#include <sion.h>

#include "../common/files.h"
#include "../common/names.h"
#include "../common/tool.h"
#include "container/whole_file.h"
#include "verify.h"

static bool verify_file(const char *path)
{
    struct part part;
    struct index index = {0};
    int err = load_closed(&part, path, &index, true);
    if (!err)
        err = file_verify(&part, &index);
    unload_closed(&part, &index);
    return succeeds(path, err);
}

static bool check_file(const struct listed_file *file)
{
    bool sound = file->is_present && verify_file(file->path);
    if (!file->is_present)
        tool_say("%s: %s: %s", file->path, role_of(file).text, state_of(file));
    else if (!sound)
        tool_say("%s: %s: damaged", file->path, role_of(file).text);
    else if (file->id.scheme)
        tool_say("%s: %s: sound", file->path, role_of(file).text);
    return sound;
}

/* Only a dry run can tell whether the sound files suffice. If they do not, it says why. */
static void advise(const struct files *files, const char *path)
{
    bool is_blocked = false;
    /* A repair would stop at a newer container's file, and replace any other. */
    for (size_t i = 0; i < files->count; i++) {
        is_blocked |= is_foreign(&files->items[i]);
        if (is_foreign(&files->items[i]))
            tool_say("before a repair, move away %s", files->items[i].path);
    }
    if (is_blocked)
        tool_say("then run sionverify again");
    else if (sion_repair(path, "dryrun", NULL, NULL) > 0)
        tool_say("to rebuild from the sound files, run sionrepair %s", path);
}

/* Parity files that are each sound may not fit together, as after a regrouping that was cut short.
 */
static bool check_groups(const struct files *files, const char *path)
{
    for (size_t i = 0; i < files->count; i++)
        if (files->items[i].is_pending)
            return true; /* a dry run would count these too */
    int unfit = sion_repair(path, "dryrun", NULL, NULL);
    if (unfit > 0)
        tool_say("to make them again, run sionrepair %s", path);
    return unfit < 0 ? tool_fail("cannot check the groups of %s", path)
                     : !unfit || tool_fail("%s: %d parity file(s) do not fit their group; the data "
                                           "itself is sound",
                                           path, unfit);
}

static bool check_files(const struct files *files, const char *path, bool originals_are_sound)
{
    size_t bad_originals = 0, bad = 0;
    /* This reads them a second time, but only after damage, to tell which of them have it. */
    for (size_t i = 0; !originals_are_sound && i < files->originals; i++)
        bad_originals += !check_file(&files->items[i]);
    for (size_t i = files->originals; i < files->count; i++)
        bad += !check_file(&files->items[i]);
    if (bad || bad_originals)
        advise(files, path);
    else if (files->items[files->originals].id.scheme == PARITY)
        return check_groups(files, path);
    return !bad || tool_fail("%s: %zu of %zu redundancy files are lost or damaged%s", path, bad,
                             files->count - files->originals,
                             originals_are_sound ? "; the data itself is sound" : "");
}

bool check_redundancy(const char *path, bool originals_are_sound)
{
    struct files files;
    if (!files_list(&files, path))
        return false;
    for (size_t i = 0; i < files.count; i++)
        if (files.items[i].is_pending)
            tool_say("%s is still pending; to finish the commit, run sionrepair %s",
                     files.items[i].path, path);
    bool sound = files.count == files.originals || check_files(&files, path, originals_are_sound);
    files_free(&files);
    return sound && originals_are_sound;
}
