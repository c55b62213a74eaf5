/* A checkpoint goes once enough later ones are there that a restart could use. */
#include "series/retention.h"

int newest_first(const void *left, const void *right)
{
    const struct checkpoint *a = left, *b = right;
    return a->generation != b->generation ? compare64(b->generation, a->generation)
           : a->step != b->step           ? compare64(b->step, a->step)
                                          : b->is_local - a->is_local;
}

static bool was_passed_over(const struct retention *retention, const struct checkpoint *it)
{
    return newest_first(it, &retention->fell_back_to) < 0 && it->generation <= retention->passed_to;
}

void decide_fates(const struct retention *retention, struct folder *folder)
{
    int64_t kept = 0;
    sort(folder->checkpoints, folder->count, sizeof *folder->checkpoints, newest_first);
    for (struct checkpoint *it = folder->checkpoints; it < folder->checkpoints + folder->count;
         it++) {
        spare(it);
        if (it->exists && kept >= retention->keep && !it->must_stay)
            it->fate = REMOVE;
        kept += looks_whole(it) && !was_passed_over(retention, it);
    }
    sort(folder->checkpoints, folder->count, sizeof *folder->checkpoints, checkpoints_by_step);
}

int prune(const struct retention *retention, struct folder *folder, struct team *team)
{
    decide_fates(retention, folder);
    for (struct checkpoint *it = folder->checkpoints; it < folder->checkpoints + folder->count;
         it++)
        if (is_milestone(retention, it->step))
            spare(it);
    return folder_remove(folder, team);
}
