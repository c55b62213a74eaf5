/* What a job tells the sionrun that has launched it, where the record cannot.
 *
 * For each try, sionrun makes the empty file LAUNCH ID in the series' folder, and gives the job
 * that ID and the number of the try in a variable. The root writes a *note* into that file at the
 * series' open, at each restart and at the close. So sionrun hears even of a job that never gets a
 * lease or enters the record. A series in another folder finds no such file, and has no launch.
 * Nothing here is collective. */
#ifndef SERIES_LAUNCH_H
#define SERIES_LAUNCH_H

#include "series/record.h"

#define LAUNCH_VARIABLE VARIABLE("LAUNCH")
#define LAUNCH_VALUE ID ":%d"

/* The text of the file. */
struct launch_note {
    int64_t calls;
    enum ending end;
    bool is_refused; /* for a reason that another try cannot cure */
    bool was_warned; /* by a signal that announces the job's end */
};

struct launch {
    int64_t id; /* 0: there is none */
    int try;    /* from 1 */
    char *path;
    struct launch_note note;
};

/* `folder` may be NULL. The launch must be freed. */
void launch_find(struct launch *launch, const char *folder);

static inline void launch_free(struct launch *launch)
{
    free(launch->path);
}

/* Counts a call, and writes the note. A failure is passed over, and a pending error stays. */
void launch_tell(struct launch *launch);

/* The same, after a call on which the job's start depends. `err` is its pending error, or 0. */
void launch_tell_result(struct launch *launch, int err);

/* For sionrun. A note that is empty or cannot be read has no calls. */
struct launch_note launch_read(const char *path);

#endif
