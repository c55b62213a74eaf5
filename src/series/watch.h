/* A series' folder as sionrun sees it: from outside the job, by the record, the heartbeat and the
 * launch's note. Nothing here is collective. */
#ifndef SERIES_WATCH_H
#define SERIES_WATCH_H

#include "series/launch.h"
#include "series/lease.h"

struct watch_of_run {
    struct folder folder;
    int64_t launch;
    char *note_path;
    bool has_made_folder;

    /* As at the start of the try. */
    int64_t last_job, highest;

    struct writer writer; /* of the try, as last seen; its `id` is 0 if none has been */
    struct launch_note note;
};

/* What has become of a try. */
struct outcome {
    bool has_opened; /* the series, as far as can be told */
    bool is_refused;
    bool is_unwarned; /* it is known that no signal has announced the job's end to the series */
    enum ending end;
    int64_t from, newest; /* the step that it has restored, and that it has committed last; or -1 */
    bool may_have_local;  /* checkpoints of the run that have no copy */
};

/* Makes the folder if need be. It must be ended, even after an error, and may be so again. */
int watch_begin(struct watch_of_run *watch, const char *folder);
void watch_end(struct watch_of_run *watch);

/* Takes away the leases of jobs that have ended, which is at once for those of this launch. Fails
 * with EBUSY if another job is writing. */
int watch_clear_leases(struct watch_of_run *watch);

int watch_begin_try(struct watch_of_run *watch);

/* Whether the job has called the series since the last time. A folder that cannot be read shows no
 * call. */
bool watch_sees_call(struct watch_of_run *watch);

/* Once the job's processes are gone. */
struct outcome watch_end_try(struct watch_of_run *watch);

#endif
