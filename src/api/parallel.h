/* What the MPI, OpenMP, hybrid and generic edges share. Each makes a team and calls these. */
#ifndef API_PARALLEL_H
#define API_PARALLEL_H

#include "container/claim.h"
#include "fileset/names.h"
#include "sion_common.h"
#include "team/team.h"

/* The arguments of an open with one stream per task. */
struct paropen {
    const char *name, *mode;
    sion_int64 *chunksize;
    sion_int32 *fsblksize;
    int *rank;
    FILE **fileptr;
    char **newfname;
    int *files, *file;

    /* What the edge has worked out. */
    file_namer *namer;
    enum placing placing;
    struct claim claim;
    bool can_regroup, cannot_pack, quiet;
    bool joins_file; /* the team is to be told where the stream was found */
};

struct mapped_open {
    const char *name, *mode;
    int *files, *count;
    int **tasks;
    sion_int64 **chunksizes;
    int **file_numbers, **slots;
    sion_int32 *fsblksize;
    FILE **fileptr;
    file_namer *namer;
};

/* These take over the team, and give the handle or -1. `err` is this task's so far. */
int parallel_open(struct team *team, const struct paropen *open, int err) SHARED(parallel_open);
int mapped_open(struct team *team, const struct mapped_open *open) SHARED(mapped_open);
int any_ranks_open(struct team *team, const char *name, const char *mode) SHARED(any_ranks_open);
int team_series_open(struct team *team, const char *folder, const char *mode)
    SHARED(team_series_open);

/* In MPI_Finalize: commits the checkpoints that series have in the background. Reports a
 * failure, and gives whether there was none. */
bool finish_open_series(void) SHARED(finish_open_series);

/* Reports the pending error, and gives `failure`. `team` and `name` may be NULL. */
int parallel_report(const struct team *team, const char *name, int failure) SHARED(parallel_report);

/* `check` may be NULL, or may refuse, which leaves the handle open. A failed close returns
 * `failure`, and one of an unknown handle `if_not_open`. */
int parallel_close(int sid, int check(struct team *), int failure, int if_not_open)
    SHARED(parallel_close);

int parallel_take_turns(int sid, int step(struct team *, struct turn)) SHARED(parallel_take_turns);

#endif
