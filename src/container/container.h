/* A container as one member of a team has it open: the streams it has claimed, the files they lie
 * in, and the files it leads. A handle is a number for one of these.
 *
 * Each physical file has one leader, the lowest member with a stream in it. The leader alone reads
 * or writes the file's index; every member reads or writes its own streams. */
#ifndef CONTAINER_CONTAINER_H
#define CONTAINER_CONTAINER_H

#include "container/claim.h"
#include "format/packing.h"
#include "format/progress.h"
#include "sion_serial.h"
#include "stream/stream.h"
#include "team/team.h"

/* A handle keeps so many files open, and buffered. It opens the others while it needs them. */
#define BUSY_FILES 64

/* What the root tells every member about the container as a whole. */
struct overview {
    int tasks, files;
    bool exists; /* it is being opened, not created */
    bool keyval, big_endian_data;
};

/* A physical file in which this member has streams. */
struct file {
    struct channel channel;
    char *name;
    int number, stored_number;
    int leader;
    int slots;
    int placeholders; /* of those, in a buddy copy */
    int32_t fsblksize;
    int64_t identity;
    int64_t old_size;     /* before an append */
    uint32_t fingerprint; /* in a restart: of the instance that was chosen */
    int first_stream;     /* of a list through next_in_file */
};

/* A physical file that this member leads. */
struct lead {
    int number;
    char *name; /* where readers will look for it */
    char *path; /* where it is now */
    char *home; /* the name from the root directory on, if close will need it */
    struct part part;
    struct index index;
    struct claim *claims;
    int nclaims;
    enum role *roles;               /* by slot, if the file is packed */
    struct progress_place *records; /* by slot, at close, if any stream has one */
    sion_file_info_t info;

    /* Before an append. */
    int64_t old_size;
    bool had_trailer;

    /* For buddy checkpoints. */
    int32_t *hosts; /* the members that keep its copies */
    int64_t shift;  /* of a copy's data against the original's */
    uint32_t fingerprint;
};

/* The arrays that queries hand out. */
struct answers {
    sion_int64 *locations, *cursors;
    int most_chunks;
};

struct container {
    struct channel *channel; /* the current stream's; never NULL */
    struct stream *current;  /* NULL if there are no streams */

    struct stream *streams; /* by task */
    struct file *files;     /* by number */
    struct lead *leads;     /* by number */
    struct lead *copies;    /* of other nodes' files */
    int nstreams, nfiles, nleads, ncopies;
    struct stream *unflushed; /* a list of those that were current since the last flush */

    int sid;
    enum kind kind;
    bool duplicate, quiet;
    int forks; /* process_forks at the open */
    char *name;
    struct mode mode;
    struct team *team;
    struct overview overview;
    struct place *mapping; /* at the root, if there are several files */

    /* For a parallel handle. */
    struct group group;
    int32_t *senders;
    char *relay_buffer;
    struct turn turn;
    struct buffer copy_names; /* for sion_get_io_info */

    int64_t identity; /* of a container that is being staged */
    struct staging *staging;
    struct catalog *catalog;
    struct answers answers;

    /* The first error that lost or spoiled data. It fails the close, and every later write. */
    struct error fault;
};

struct request {
    enum kind kind;
    const char *name, *mode;
    enum wants wants;
    struct claim *claims;
    int nclaims;

    const char *site; /* the site's words, if they have been fetched already */

    /* For writing. */
    enum placing placing;
    int files;
    int32_t fsblksize;
    bool can_regroup; /* collmsa is allowed */
    bool cannot_pack;

    bool quiet;
    bool is_echo; /* of another member's request, which gives the warnings for all */
};

/* An open under way. It lives on the stack, so that a member with no memory can take part. */
struct opening {
    struct container container;
    int steps;
};

/* open.c. Both are collective, and both are called whatever has failed. In between, if there is no
 * error, the edge prepares what it will hand out. The second gives the handle's container or NULL,
 * and takes over the team either way. */
int container_open(struct opening *opening, struct team *team, const struct request *request,
                   int err);
struct container *container_confirm(struct opening *opening, int err);
/* reinit.c. Collective. */
int container_reinit(struct container *container, int err, int64_t request);

/* close.c. Collective. It leaves the memory to container_free. */
int container_close(struct container *container, int err);

/* Collective, after an agreed error: removes the files that were made for this container alone. */
void container_abandon(struct container *container);

/* container.c */
void container_init(struct container *container, enum kind kind, struct team *team);
void container_clear(struct container *container);
void container_free(struct container *container);
/* Links the streams of each file. */
void container_list_streams(struct container *container);

/* NULL if this member has not claimed that task. */
struct stream *container_find(const struct container *container, int task);
struct lead *container_find_lead(const struct container *container, int number);

/* For a file that the current stream is not in: fails if the program has written there, as nobody
 * can tell which stream those bytes were meant for. */
int check_untouched(struct channel *channel);

/* Makes a stream current. The one that was must be settled. */
int container_select(struct container *container, struct stream *stream);

/* Gives the program the current file, as the mode's kind of handle. */
int container_export(struct container *container);

/* Comes before a writer is told where bytes of that file lie; stream/sums.h has the reason. */
int container_expose(struct container *container, struct file *file);

/* Keeps an error as the container's fault, unless it is a refusal; and gives it back. */
int container_blame(struct container *container, int err);

/* Leaves all that was written in a state that a repair can recover. */
int container_flush(struct container *container);

/* Prepares for a write of plain bytes, as sion_ensure_free_space does. */
int container_make_room(struct container *container, int64_t size);

/* Writes as sion_fwrite does. */
int container_write(struct container *container, const void *data, int64_t size);

/* duplicate.c. Of all streams, or of `only`. */
int container_duplicate(const struct container *container, const struct stream *only,
                        struct container **result);

/* collective.c. Every task calls these, also with an error of its own: the first for a collective
 * write in merge mode, and the second in the close. */
int container_merge(struct container *container, int err, const void *data, int64_t size);
int container_collect_backlogs(struct container *container, int err);

/* Whether tasks leave their small writes to a collector. It cannot reach their staged files. */
static inline bool uses_backlogs(const struct container *container)
{
    const struct mode *mode = &container->mode;
    return mode->packed && !mode->merge && !mode_stages(mode) && !container->overview.exists;
}

static inline struct file *file_of(const struct stream *stream)
{
    return (struct file *)stream->channel;
}

static inline struct lead *lead_or_copy(const struct container *container, int i)
{
    return i < container->nleads ? &container->leads[i] : &container->copies[i - container->nleads];
}

static inline bool is_root(const struct container *container)
{
    return container->team->rank == ROOT;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared */
#define for_each_stream_in(stream, container, file)                                                \
    for (struct stream *stream = stream_at(container, (file)->first_stream); stream;               \
         (stream) = stream_at(container, (stream)->next_in_file))

/* NOLINTEND(bugprone-macro-parentheses) */

static inline struct stream *stream_at(const struct container *container, int index)
{
    return index < 0 ? NULL : &container->streams[index];
}

#endif
