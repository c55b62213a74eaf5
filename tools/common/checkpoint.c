/* The tools know no rule of a series, and ask the core which checkpoint a restart would take. */
#include "checkpoint.h"

#include <sys/stat.h>

#include <sion.h>

#include "names.h"
#include "series/peek.h"
#include "tool.h"

bool peek_into(struct peek *peek, const char *folder)
{
    return succeeds(folder, series_peek(peek, folder)) || tool_fail("%s", error_last_raw());
}

static bool tell_choice(const struct peek *peek, const char *folder)
{
    for_each_item (const int64_t, step, peek->passed_over)
        tool_note("warning: %s: passing over step %" PRId64 ", which is damaged", folder, *step);
    if (peek->refusal.code)
        return tool_fail("%s: a restart would be refused: %s", folder, peek->refusal.text);
    if (!peek->is_series)
        return tool_fail("%s: it is a folder, and not that of a series", folder);
    if (!peek->name)
        return tool_fail("%s: the series has no checkpoint to restart from", folder);
    tool_note("%s: a restart takes step %" PRId64, folder, peek->restart);
    return true;
}

static char *copy_of(const char *name)
{
    char *copy = strdup(name);
    if (!copy)
        tool_note("%s: %s", name, strerror(ENOMEM));
    return copy;
}

char *container_meant_by(const char *operand)
{
    struct stat status;
    if (stat(operand, &status) != 0 || !S_ISDIR(status.st_mode))
        return copy_of(operand); /* the open tells what is wrong with it */
    struct peek peek;
    bool found = peek_into(&peek, operand) && tell_choice(&peek, operand);
    char *name = found ? copy_of(peek.name) : NULL;
    peek_free(&peek);
    return name;
}
