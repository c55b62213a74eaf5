/* The rescue, and its report. */
#include "rescue.h"

#include "../common/names.h"
#include "../common/tool.h"
#include "series/series.h"

bool rescue_in_team(struct team *team, const char *folder)
{
    int64_t step;
    bool ok = succeeds(folder, series_rescue(team, folder, &step));
    if (team->rank != ROOT)
        return ok;
    if (!ok)
        return tool_fail("the rescue has failed: %s", error_last_raw());
    if (step < 0)
        tool_note("%s: there is no checkpoint to rescue", folder);
    else
        tool_note("%s: step %" PRId64 ", the newest that these nodes can restore, is in the folder",
                  folder, step);
    return true;
}
