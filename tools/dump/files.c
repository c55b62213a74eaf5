/* The part of the report on what became of the files: a repair, a commit that was cut short, and
 * the redundancy. It looks only at the files' identities; sionverify reads their data. */
#include "../common/files.h"
#include "../common/tool.h"
#include "report.h"

void report_closing(const struct input *in)
{
    if (in->is_unclosed)
        tool_say("unclosed:                  yes; this is what its writer has flushed so far");
    if (in->was_repaired)
        tool_say("repaired:                  yes; its writer died, so streams may lack their ends");
}

bool report_file_states(const char *path)
{
    struct files files;
    if (!files_list(&files, path))
        return false;
    bool lacks_files = false;
    for (size_t i = 0; i < files.count; i++) {
        const struct listed_file *file = &files.items[i];
        lacks_files |= !file->is_present;
        if (file->is_pending)
            tool_say("pending file:              %s; sionrepair finishes the commit", file->path);
        if (file->id.scheme)
            tool_say("redundancy file:           %s; %s; %s", file->path, role_of(file).text,
                     state_of(file));
    }
    if (lacks_files && files.count > files.originals)
        tool_note(
            "warning: files are lost or foreign; to see what can be rebuilt, run sionverify %s",
            path);
    files_free(&files);
    return true;
}
