/* Which checkpoints of a folder are kept. */
#ifndef SERIES_RETENTION_H
#define SERIES_RETENTION_H

#include "series/folder.h"

struct retention {
    int64_t keep, milestone;

    /* Restarts have passed over all that is newer than this checkpoint, up to this generation. */
    struct checkpoint fell_back_to;
    int64_t passed_to;
};

/* Of a checkpoint and its copy, the local one comes first. */
int newest_first(const void *left, const void *right);

static inline bool is_milestone(const struct retention *retention, int64_t step)
{
    return retention->milestone && step % retention->milestone == 0;
}

static inline bool looks_whole(const struct checkpoint *it)
{
    return it->is_closed && it->identity && (it->originals >= it->files || it->is_protected);
}

/* Sets the fates in a folder's list, with no regard to milestones. */
void decide_fates(const struct retention *retention, struct folder *folder);

/* Keeps a checkpoint, whatever was decided. */
static inline void spare(struct checkpoint *it)
{
    it->fate = it->has_leftovers ? REMOVE_LEFTOVERS : KEEP;
}

/* Collective: removes from a listed folder what is not kept. */
int prune(const struct retention *retention, struct folder *folder, struct team *team);

#endif
