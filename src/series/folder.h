/* A folder of checkpoints, and a list of what it holds.
 *
 * If the folder lies on the nodes' own disks, its name means another one on each. So each disk has
 * a *caretaker*, a member that lists and changes it for the others. A shared folder has just the
 * root. A caretaker knows the files on its disk, and every member knows the steps on all disks.
 *
 * The job that writes keeps the list up to date by itself, and does not read the folder again.
 * Functions that take a team are collective, and have one outcome. */
#ifndef SERIES_FOLDER_H
#define SERIES_FOLDER_H

#include "fileset/instances.h"
#include "os/reclaim.h"
#include "series/names.h"
#include "team/team.h"

/* The steps from `low` to `high`. */
struct range {
    int64_t low, high;
};

#define NO_STEPS ((struct range){0, -1})
#define ALL_STEPS ((struct range){0, INT64_MAX})

/* As in "step 5" or "the steps 5 to 9". */
struct range_text {
    char text[64];
};

struct range_text range_in_words(struct range range);

static inline bool is_within(struct range range, int64_t step)
{
    return range.low <= step && step <= range.high;
}

struct checkpoint {
    int64_t step;
    bool is_protected, has_links, is_dangling;
    bool is_superseded; /* marks it for folder_prune */

    /* On the local level. */
    bool is_milestone; /* so it stays until it has a whole copy */
    bool lacks_copy;   /* as far as is known */
};

/* What a file was like when it was whole. It is learned at its commit, or from its header. */
struct file_facts {
    int64_t size; /* 0: not known yet */
    int64_t identity, generation;
    int32_t files, scheme, layers; /* of its container */
};

struct step_file {
    struct step_name parsed;
    bool is_link;
    char *name;
    struct file_facts facts;
};

struct folder {
    char *name, *path; /* as the program would give it, and from the root folder on */

    /* disks.c */
    int caretaker; /* of this member's disk */
    bool is_caretaker, is_shared;
    bool knows_disks; /* else two that are taken for different may be one, or the reverse */

    /* Set once the job has a lease here. `fenced_path` is FOLDER/LEASE/.., which names the folder
     * itself only until another job takes the lease away. `permit` is the heartbeat file in the
     * lease, which is gone from then on too. */
    char *fenced_path, *permit;

    /* On this member's disk, steps above this do not count: the run went back while the disk was
     * not in use. NEVER if all count. */
    int64_t horizon;
    int64_t lowest_horizon; /* of all disks */
    bool has_stale;         /* some disk has files above its horizon */

    struct checkpoint *checkpoints; /* those that count, by step */
    size_t count, room;
    size_t spared;      /* so many of the first checkpoints are known never to be pruned */
    int64_t generation; /* the highest that this member has seen */

    /* At a caretaker. */
    struct step_file *files; /* by step, and then in the order of their kinds */
    size_t nfiles, files_room;
    struct buffer leases; /* the IDs of jobs, as int64_t */
    struct buffer scratch,
        doubtful; /* names: of SCRATCH, and of what may be meant for checkpoints */
    bool exists;
    struct reclaim reclaim; /* of the files that were pruned last */
};

static inline bool is_committed(const struct step_file *file)
{
    return file->parsed.kind <= LATER_FILE;
}

/* folder.c */

/* Gives the folder its names, or new ones. It must be freed, even after an error. */
int folder_name(struct folder *folder, const char *working_folder, const char *name);
void folder_free(struct folder *folder);

/* Sets the fenced path and the permit, for this job's lease. */
int folder_fence(struct folder *folder, int64_t job);

/* The two halves of a listing. A caretaker reads its disk, where a missing folder is an empty one.
 * Then all learn the steps that count: not those above a disk's horizon, nor those in `aside`. */
int folder_scan(struct folder *folder);
int folder_pool(struct folder *folder, struct team *team, int err, struct range aside);

static inline int folder_list(struct folder *folder, struct team *team, int err, struct range aside)
{
    return folder_pool(folder, team, err ? err : folder_scan(folder), aside);
}

/* Adds a checkpoint that has been committed, and removes what is left of the one that it has
 * replaced, which may have had its files on other disks. Each member gives the ids of the files
 * that it owns.
 */
int folder_note(struct folder *folder, struct team *team, int64_t step,
                const struct summary *container, const struct buffer *ids);

/* These give NULL if there is no such checkpoint. */
struct checkpoint *folder_find(const struct folder *folder, int64_t step);
struct checkpoint *folder_at_most(const struct folder *folder, int64_t step);

/* The highest step up to this one, or -1. */
static inline int64_t folder_highest(const struct folder *folder, int64_t step)
{
    const struct checkpoint *found = folder_at_most(folder, step);
    return found ? found->step : -1;
}

/* At a caretaker: the same for the files on its own disk, without the steps in `aside`. */
int64_t folder_highest_on_disk(const struct folder *folder, int64_t step, struct range aside);

/* Takes the marked checkpoints from the list, where none is before `first`. */
void folder_forget_superseded(struct folder *folder, size_t first);

/* The first of a caretaker's files whose step is this one or higher, or the end of them. */
struct step_file *folder_files_from(const struct folder *folder, int64_t step);

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared */
#define for_each_file_in(each, folder, range)                                                      \
    for (struct step_file *each = folder_files_from(folder, (range).low);                          \
         each && each < (folder)->files + (folder)->nfiles && each->parsed.step <= (range).high;   \
         each++)

/* NOLINTEND(bugprone-macro-parentheses) */

static inline struct range only(int64_t step)
{
    return (struct range){step, step};
}

/* The path of a name in the folder. */
static inline int folder_path_of(const struct folder *folder, const char *name, char **path)
{
    return print_new(path, "%s/%s", folder->path, name);
}

/* Fails if a folder without checkpoints has files that were probably meant for some. */
int folder_check_empty(const struct folder *folder, struct team *team);

/* disks.c */

/* Finds out which members see the same folder. Members of one `machine` can tell without writing.
 * Others compare by a file that is created for a moment, if the folder may be probed. */
enum probing { NO_PROBE, TRY_TO_PROBE, MUST_PROBE };
int folder_find_disks(struct folder *folder, struct team *team, int err, int64_t machine,
                      enum probing probing);

/* Makes the folder on all disks where it is missing. */
int folder_provide_all(const struct folder *folder, struct team *team);

/* For a folder that is taken to be shared. */
void folder_share(struct folder *folder, const struct team *team);

/* removal.c. A caretaker changes the folder only through its fenced path. */

/* Applies `action` to the files of these steps, and goes on after an error. The action sets
 * *is_gone if it has taken the file away. `path` is a fenced one. */
typedef int file_action(const struct step_file *file, const char *path, bool *is_gone,
                        void *context);
int folder_change(struct folder *folder, struct range steps, file_action *action, void *context);

/* Removes the marked checkpoints, of which none is before `first`. Their room is free once the
 * folder's reclaim has been waited for. */
int folder_prune(struct folder *folder, struct team *team, size_t first);

/* leftovers.c */

/* Removes the pending first files, so that a writer that has been replaced cannot commit them.
 * Those that a repair could complete from a stage go only if told. Sets *has_removed. */
int folder_prevent_commits(struct folder *folder, bool even_staged, bool *has_removed);

/* Finishes the commits that were cut short, and removes all other leftovers. */
int folder_settle(struct folder *folder, struct team *team);

#endif
