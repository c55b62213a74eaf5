/* Reed-Solomon coding across a group of files.
 *
 * In a group of K files with M layers of parity, each file's data is cut into K - M segments, and
 * there are K stripes. Stripe s has parity cell j beside the file at position s + j, and segment d
 * of the file at position s + M + d, both counted around the group. So every stripe has one cell on
 * each node, and any K - M of its cells give the others. Short cells count as padded with zeros. */
#ifndef REDUNDANCY_ERASURE_H
#define REDUNDANCY_ERASURE_H

#include "mode/mode.h"
#include "redundancy/copy.h"

struct parity_group {
    int32_t size, wished_size;
    int32_t files[MAX_GROUP];
    int64_t bytes[MAX_GROUP]; /* of each file's data */
};

/* The bytes of the parity cell of this layer, beside the file at this position. */
int64_t parity_size(const struct parity_group *group, int layers, int layer, int position);

/* An original or a parity file, in a coding. All but `member` and `is_made` are set only there. */
struct share {
    int member; /* negative if the file takes no part */
    bool is_made;
    struct file_range range;
    struct contents *sums; /* if not NULL, it is told the bytes that are made */
};

/* The making of some files of a group from the others. */
struct coding {
    const struct parity_group *group;
    struct share *shares; /* the originals by position, then each layer of parity */
};

static inline struct share *share_of(const struct coding *coding, int layer, int position)
{
    return &coding->shares[(layer + 1) * coding->group->size + position];
}

/* Whether enough files take part for those that are to be made. */
bool coding_is_possible(const struct coding *coding, int layers);

/* Collective, with the same codings and one outcome on all members, in bounded memory. */
int codings_run(struct team *team, int err, const struct coding *codings, size_t count, int layers,
                bool recovers);

#endif
