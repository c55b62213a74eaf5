/* Walking through one folder. Unlike the library, a tool reports a folder that it may not list. */
#include "entries.h"

#include <dirent.h>
#include <stdio.h>

#include "../common/tool.h"
#include "os/path.h"

char *entry_path(const char *folder, const char *name)
{
    const char *start = strcmp(folder, ".") != 0 ? folder : "";
    char *path;
    if (asprintf(&path, "%s%s%s", start, !*start || ends_with(start, "/") ? "" : "/", name) >= 0)
        return path;
    tool_note("%s: %s", folder, strerror(ENOMEM));
    return NULL;
}

static int is_within(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int by_name(const struct dirent **left, const struct dirent **right)
{
    return strcmp((*left)->d_name, (*right)->d_name);
}

bool visit_entries(const char *folder, void visit(const char *path, void *context), void *context)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_within, by_name);
    if (count < 0)
        return tool_fail("%s: cannot list the folder: %s", folder, strerror(errno));
    bool ok = true;
    for (int i = 0; i < count; i++) {
        char *path = entry_path(folder, entries[i]->d_name);
        if (path)
            visit(path, context);
        else
            ok = false;
        free(path);
        free(entries[i]);
    }
    free(entries);
    return ok;
}
