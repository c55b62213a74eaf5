/* Protection against lost and damaged files.
 *
 * A scheme is one file in this folder with a `struct scheme_ops`, listed in schemes.c. (Its number
 * is in format/index.h, its files' names in fileset/names.c, and its word in mode/.) It says which
 * redundancy files there are and who keeps them, computes them from the originals, and computes
 * originals from them. All else is shared: finding files (discovery.c), the order of a recovery
 * (recover.c), moving bytes (copy.c), and streams that a reader cannot see (fetch.c).
 *
 * Every member holds the same `struct inventory`, and so can work out by itself whom it deals with.
 */
#ifndef REDUNDANCY_REDUNDANCY_H
#define REDUNDANCY_REDUNDANCY_H

#include "container/container.h"

/* The table for container/, by scheme. */
const struct redundancy_ops *redundancy_of(enum scheme scheme);

/* One file on one disk. */
struct instance {
    struct file_id id;
    int32_t pending;
    int64_t folder; /* as container->folder */
    int32_t member; /* who can open it */
    enum { UNCHECKED, SOUND, UNSOUND } state;
    bool is_proven; /* its summary equals a verified one, or the file has no checksums */
    struct summary summary;
};

/* Who has an original, and on which node. */
struct holder {
    int64_t node;
    int32_t member; /* NOBODY while it is lost */
    int32_t unused;
};

#define NOBODY (-1)

struct inventory {
    struct container *container;
    int files, layers;
    struct holder *holders;        /* by file */
    struct owned_file **originals; /* by file: those that this member holds, with their indexes */

    struct buffer scheme_state;

    /* In a recovery only. */
    bool recovering;
    bool trusts_data; /* an instance is sound if its index is */
    struct stamp stamp;
    struct process *processes;
    struct instance *instances; /* of the chosen container, by id */
    size_t count;
    struct owned_file **loaded; /* by instance: those that this member has found sound */
    struct summary proven;      /* the last that this member has proven */
    struct error outage; /* the first file that this member could not read, and not for damage */
};

/* What a member sees, and where it runs. */
struct process {
    int64_t folder, node;
};

static inline const struct process *process_of(const struct inventory *inventory, int member)
{
    return &inventory->processes[member / inventory->container->team->threads];
}

/* A redundancy file to be made, and the member that is to keep it. */
struct wanted {
    struct file_id id;
    int32_t keeper;
    struct owned_file *file; /* at the keeper: located, with nothing else yet */
};

struct scheme_ops {
    /* From the mode: the redundancy files for each original; 0 if this scheme is not asked for. */
    int (*layers)(const struct mode *mode);

    /* Refuses a layout that cannot be protected. Every member comes to the same answer. */
    int (*check)(const struct inventory *inventory);

    /* The member that keeps a redundancy file. */
    int (*keeper)(const struct inventory *inventory, struct file_id id);

    /* Collective: makes these redundancy files from the originals, which all have holders. */
    int (*encode)(struct inventory *inventory, int err, const struct wanted *wanted, size_t count);

    /* Collective: makes the originals that have no holder, through inventory_find_sound and
     * inventory_place. */
    int (*rebuild)(struct inventory *inventory, int err);

    /* Collective, in a recovery, before lost redundancy files are made again: marks those as
     * unsound that no longer protect, as the files lie now. It may be NULL. */
    int (*review)(struct inventory *inventory);
};

extern const struct scheme_ops buddy_scheme, parity_scheme;
const struct scheme_ops *scheme_ops_of(enum scheme scheme);

/* The order of instances, in which the layers of one number are adjacent. */
static inline int compare_ids(struct file_id a, struct file_id b)
{
    return a.scheme != b.scheme   ? compare64(a.scheme, b.scheme)
           : a.number != b.number ? compare64(a.number, b.number)
                                  : compare64(a.layer, b.layer);
}

/* Treats a file that could not be read as missing: drops any error but ENOMEM. The first error that
 * may be temporary, such as EIO, is kept in `outage`, and is reported if the recovery fails. */
static inline int do_without(struct inventory *inventory, int err)
{
    if (err == -ENOMEM)
        return err;
    if (err && !inventory->outage.code && (err == -E_TOO_NEW || !is_absent_or_unsound(err)) &&
        err != -ENAMETOOLONG && err != -ESTALE)
        inventory->outage = *error_pending();
    error_forget();
    return 0;
}

/* files.c */

/* A located file with nothing else yet. Freeing it removes what has not been finished. */
int inventory_new_file(const struct inventory *inventory, struct file_id id,
                       struct owned_file **file);
void inventory_free_file(struct owned_file *file);

/* For a scheme: gives a file whose index is complete its header, and later its tables. */
int inventory_begin_file(struct inventory *inventory, struct owned_file *file);
int inventory_finish_file(struct inventory *inventory, struct owned_file *file);

/* Puts a file without a name in the place of a part, beside the container or else in TMPDIR. */
int make_temporary(const struct container *container, struct part *part);

/* discovery.c */

/* Collective: fills in the inventory, up to the instances. `files` stays 0 if there is no
 * container. */
int inventory_discover(struct inventory *inventory, int err, enum scheme scheme, int layers);

/* The member that would lead this file, if it were placed by count. */
int inventory_likely_leader(const struct inventory *inventory, int number);

/* soundness.c */

/* Collective: verifies instances until each id of this scheme that is `needed` (NULL: all) has a
 * sound one, or none is left. With `any_layer`, one sound layer of a number is enough. */
int inventory_find_sound(struct inventory *inventory, int err, enum scheme scheme, bool any_layer,
                         bool needed(const struct inventory *, struct file_id));

/* The first instance of that id whose state is one of those in the bit set; -1 if there is none. */
int64_t inventory_instance(const struct inventory *inventory, struct file_id id, unsigned states);

/* recover.c */

/* `recovered` is NULL for a repair, which goes no further. */
int redundancy_recover(struct container *container, int err, struct recovered *recovered);

/* Chooses the holders of all lost originals, and at each adds a located file to `originals`. */
int inventory_place(struct inventory *inventory);

/* fetch.c */
int redundancy_fetch(struct container *container, int err);

/* For messages. */
#define LOST_FILE "lost or damaged, or lies on a node where this job has no rank"

#endif
