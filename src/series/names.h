/* What the files in a series' folder are called. doc/format.md has the list. */
#ifndef SERIES_NAMES_H
#define SERIES_NAMES_H

#include "fileset/names.h"

#define RECORD ".sion-run"
#define LEASE ".sion-job-" /* before the ID of a job */
#define HEARTBEAT "heartbeat"
#define SCRATCH ".sion-tmp-"   /* what anybody who has taken the run may remove */
#define LAUNCH ".sion-launch-" /* before the ID of a sionrun */
#define SET_ASIDE "set-aside"

#define ID "%016" PRIx64

/* The first two make up a checkpoint. The rest are leftovers, once their writer has gone. */
enum file_kind {
    FIRST_FILE,
    LATER_FILE,
    PENDING_FIRST,
    PENDING_LATER,
    STAGE_STATUS,
    OTHER_LEFTOVER
};

struct step_name {
    int64_t step;
    struct file_id id;
    enum file_kind kind;
};

/* The name of a checkpoint's container, in the folder with this name or path. */
int checkpoint_name(const char *folder, int64_t step, char **name);

/* The name of one of its files, without a folder. */
int step_file_name(int64_t step, struct file_id id, char **name);

/* False if no file of a checkpoint has such a name. */
bool parse_step_name(const char *name, struct step_name *parsed);

/* The step of the checkpoint that this path names, or -1 if a series has no such container. */
int64_t checkpoint_step(const char *path);

/* For any other name: whether a user may have meant it for a checkpoint. */
enum likeness { UNLIKE, LIKE_IF_A_CONTAINER, LIKE_A_COMPRESSED_ONE };
enum likeness checkpoint_likeness(const char *name);

/* The number in a name such as step-40.sion, or 0. */
int64_t step_in_name(const char *name);

/* The job that has the lease of this name, or 0 if it is none. */
int64_t parse_lease_name(const char *name);

#endif
