/* Writing and reading a launch's note. */
#include "series/launch.h"

#include <stdio.h>

#include "os/text_file.h"

/* No note is shorter than the one before, so each can be written over the last. */
#define NOTE "calls %" PRId64 " end %d refused %d warned %d\n"

void launch_find(struct launch *launch, const char *folder)
{
    const char *value = getenv(LAUNCH_VARIABLE);
    struct launch found = {0};
    char *here = NULL, *name = NULL;
    if (!value || !folder ||
        /* NOLINTNEXTLINE(cert-err34-c): a wrong number names no file */
        sscanf(value, "%" SCNx64 ":%d", (uint64_t *)&found.id, &found.try) != 2)
        return;
    struct error own = error_take();
    if (!working_folder(&here) && !print_new(&name, "%s/" LAUNCH ID, folder, found.id) &&
        !path_anchor(here, name, &found.path) && path_exists(found.path))
        *launch = found;
    else
        launch_free(&found);
    error_restore(&own);
    free(here);
    free(name);
}

void launch_tell(struct launch *launch)
{
    struct launch_note *note = &launch->note;
    char text[80];
    if (!launch->id)
        return;
    struct error own = error_take();
    (void)snprintf(text, sizeof text, NOTE, ++note->calls, (int)note->end, note->is_refused,
                   note->was_warned);
    (void)text_overwrite(launch->path, text); /* sionrun then goes by the record alone */
    error_restore(&own);
}

/* An outage may pass, room may be freed, and another job may end. */
static bool may_pass(const struct error *error)
{
    return error->cause == SION_CAUSE_IO || error->cause == SION_CAUSE_NO_SPACE ||
           error->cause == SION_CAUSE_NO_MEMORY || error->code == -EBUSY;
}

void launch_tell_result(struct launch *launch, int err)
{
    launch->note.is_refused = err && !may_pass(error_pending());
    launch_tell(launch);
}

struct launch_note launch_read(const char *path)
{
    struct buffer text = {0};
    int64_t calls;
    int end, is_refused, was_warned;
    bool is_sound = !text_load(path, KiB, &text) &&
                    /* NOLINTNEXTLINE(cert-err34-c): the numbers are only compared */
                    sscanf(text.data, NOTE, &calls, &end, &is_refused, &was_warned) == 4 &&
                    end >= UNKNOWN_END && end <= FAILED;
    error_forget();
    buffer_free(&text);
    return is_sound ? (struct launch_note){calls, end, is_refused, was_warned}
                    : (struct launch_note){0};
}
