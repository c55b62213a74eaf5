/* A container as one member of a team has it open: the streams it has claimed, the files they lie
 * in, and the files it owns. A handle is a number for one of these.
 *
 * Each physical file has one leader, as a rule the lowest member with a stream in it. The leader
 * owns the file: it alone reads or writes the index. Every member reads or writes its own streams.
 */
#ifndef CONTAINER_CONTAINER_H
#define CONTAINER_CONTAINER_H

#include "container/claim.h"
#include "container/policy.h"
#include "container/stats.h"
#include "format/packing.h"
#include "format/progress.h"
#include "os/lock.h"
#include "sion_serial.h"
#include "stream/stream.h"
#include "team/team.h"

/* A handle keeps so many files open, and buffered. It opens the others while it needs them. */
#define BUSY_FILES 64

/* What the root tells every member about the container as a whole. */
struct overview {
    int64_t identity;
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
    int placeholders; /* empty slots at the start of a buddy copy that is opened by its own name */
    int32_t fsblksize;
    int64_t table_at, old_size; /* of a file that exists */
    int64_t folder; /* the leader's container->folder; 0 if the leader has only a temporary file */
    bool out_of_reach; /* like all its streams */
    struct stream *first_stream;
    struct part target; /* with `stage`, the pending file, while the channel has the staged one */
};

/* A physical file that this member leads, or a redundancy file that it keeps. */
struct owned_file {
    struct file_id id;
    struct location location;
    struct part part; /* at its home, or pending */
    struct index index;
    struct claim *claims;
    int nclaims;
    enum role *roles;                /* by slot, if the file is packed */
    struct progress_place *progress; /* by slot, at the close, if any stream has a record */
    sion_file_info_t info;
    const struct stream *mirrored; /* NULL, or one of this member's in it that may have a mirror */

    /* Before an append. */
    int64_t old_size;
    bool had_trailer;
};

/* The arrays that queries hand out. */
struct answers {
    sion_int64 *locations, *cursors;
    int most_chunks;
    struct buffer buddy_names;
    FILE *empty; /* an empty FILE, for the program to read in place of an unfetched stream */
};

struct recorder;
struct state;

struct container {
    struct channel *channel; /* the current stream's; never NULL */
    struct stream *current;  /* NULL if there are no streams */

    struct stream *streams;   /* by task */
    struct file *files;       /* by number */
    struct owned_file *owned; /* the `nled` originals by number, then redundancy files */
    int nstreams, nfiles, nowned, nled;
    struct stream *unflushed; /* a list of those that were current since the last flush */

    int sid;
    enum kind kind;
    bool duplicate;
    bool borrows_team;      /* which its close then leaves alone */
    bool room_spans_chunks; /* sion_ensure_free_space has promised more than one chunk holds */
    bool has_waiting_lists; /* in the attachment; they are yet to be written */
    int forks;              /* process_forks at the open */
    struct fileset fileset;
    struct mode mode;
    struct steps steps;
    struct team *team;
    struct overview overview;
    struct place *mapping; /* at the root, if there are several files */

    const struct commit_ops *commit;
    const struct redundancy_ops *redundancy;
    struct lock lock;   /* at a writer's leader of file 0 */
    int64_t generation; /* the highest that this member has found under its files' names */
    bool replaces_protected, replaces_anonymous; /* files with redundancy; without an identity */
    void *commit_state;

    /* For the redundancy. */
    int layers;
    int64_t folder;    /* from folder_number: equal on members that see the same folder */
    int rebuilt;       /* files that the recovery has made again, or would have */
    bool is_scattered; /* some member cannot read some stream, which lies on another node */
    struct buffer redundancy_state;

    /* For a parallel handle. */
    struct group group;
    int32_t *senders;
    char *relay_buffer;
    struct turn turn;

    /* What array/ keeps with the handle: a reader's catalog, or a writer's buffers and entries. */
    void *attachment;
    void (*free_attachment)(void *attachment);
    struct recorder *recorder; /* if not NULL, writes go there, and the stream stays as it is */
    struct state *state;       /* while a describing function has the handle */
    struct answers answers;
    struct stats stats;

    /* The first error that lost or spoiled data. It fails the close, and every later write. */
    struct error fault;

    /* NULL, or where a series keeps the first fault of its handle and of the duplicates. Then only
     * the series may close the handle, and a refused transfer is a fault. */
    struct error *series_fault;
    int origin; /* of a duplicate: the handle that was opened */
};

struct request {
    enum kind kind;
    const char *name, *mode;
    const struct mode *resolved; /* if not NULL, it stands for `mode` and the site's words */
    const char *working_folder;  /* for a relative name; NULL: the process's */
    enum wants wants;
    struct claim *claims;
    int nclaims;

    file_namer *namer;
    file_router *router;

    /* For a series. */
    struct series_hints hints;
    bool borrows_team; /* it stays the caller's, and must outlast the handle */

    /* Sets the container's two tables from its steps, which are final only after an exchange. */
    void (*choose_policies)(struct container *container);

    /* At the root of an append that has met an unsound file: whether to try again. */
    bool (*repair)(const struct container *container);

    /* NULL, or called before the members agree that the open has succeeded, to make what the public
     * call will return. So its failure fails the open on all. It runs again if the open is retried.
     * For a reader it may be collective, if `prepares_together` is set. */
    int (*prepare)(struct container *container, void *context);
    void *context;
    bool prepares_together;

    /* For writing. */
    enum placing placing;
    int files;
    int32_t fsblksize;
    bool any_size;    /* the program has given neither sizes nor files */
    bool can_regroup; /* collmsa is allowed */
    bool cannot_pack;

    bool quiet;
};

/* open.c. Collective, and called whatever has failed. It takes over the team unless it borrows
 * that, and gives the handle's container; or NULL, and then sets *quiet to what the mode says of
 * messages. */
struct container *container_open(struct team *team, const struct request *request, int err,
                                 bool *quiet);

/* Collective: refuses what would make a writer's open fail before it touches a file. */
int container_check_plan(struct team *team, const struct request *request, int err);

/* reinit.c. Collective. */
int container_reinit(struct container *container, int err, int64_t request);

/* close.c. The first ends the program's own use of the files. The close does that too.
 * The second is collective. It leaves the memory to container_free. */
int container_end_exports(struct container *container, int err);
int container_close(struct container *container, int err);

/* claim.c. The first is collective. It gives a number that is equal on members that have the same
 * host name and, where the team can tell, share memory. The second gives the number of the node:
 * that of the machine, unless SION_NODE names another. */
int find_machine(struct team *team, int64_t *machine);
int64_t node_on(int64_t machine);

/* owned.c */

/* Appends to the owned files one that has nothing yet but its id. */
int container_own(struct container *container, struct file_id id);
struct owned_file *container_find_led(const struct container *container, int number);

/* Lets go of the descriptor, if the member owns more files than it may keep open. */
int owned_rest(const struct container *container, struct owned_file *file);

/* After an error, which stays the one to report: removes the files that this member has created,
 * unless their names may have come to mean another writer's. */
void owned_remove_created(struct container *container);
struct striping owned_striping(const struct container *container, const struct owned_file *file);
void owned_free(struct owned_file *file);

/* container.c */
void container_init(struct container *container, enum kind kind, struct team *team);
void container_clear(struct container *container);
void container_free(struct container *container);

/* Links the streams of each file. */
void container_list_streams(struct container *container);

/* NULL if this member has not claimed that task. */
struct stream *container_find(const struct container *container, int task);

/* For a file that the current stream is not in: fails if the program has written there, as nobody
 * can tell which stream those bytes were meant for. */
int check_untouched(struct channel *channel);

/* Makes a stream current. The one that was must be settled. */
int container_select(struct container *container, struct stream *stream);

/* Gives the program the current file, as the mode's kind of handle. */
int container_export(struct container *container);

/* The program has closed what it was given: for the current file, or before a seek to this one. */
int container_notice_closed(struct container *container);

/* Comes before a writer is told where bytes of that file lie; stream/sums.h has the reason. */
int container_expose(struct container *container, struct file *file);

/* Stores the pending error in container->fault, unless it is a refusal or a fault is there already.
 * Returns `err`. */
int container_blame(struct container *container, int err);

/* Leaves all that was written in a state that a repair can recover. */
int container_flush(struct container *container);

/* Prepares for a write of plain bytes, as sion_ensure_free_space does. */
int container_make_room(struct container *container, int64_t size);

/* Writes as sion_fwrite does. After the second, the caller gives the bytes to stream_write. */
int container_write(struct container *container, const void *data, int64_t size);
int container_begin_write(struct container *container, int64_t size);

/* duplicate.c. Of all streams, or of `only`. */
int container_duplicate(const struct container *container, const struct stream *only,
                        struct container **result);

/* collective.c. Every task calls these, also with an error of its own: the first for a collective
 * write in merge mode, and the second in the close. */
int container_merge(struct container *container, int err, const void *data, int64_t size);
int container_collect_backlogs(struct container *container, int err);

/* Whether tasks leave their small writes to a collector. */
static inline bool uses_backlogs(const struct container *container)
{
    return container->mode.packed && !container->mode.merge && !container->overview.exists;
}

static inline struct file *file_of(const struct stream *stream)
{
    return (struct file *)stream->channel;
}

/* A member that can read this stream, even if the container is scattered. */
static inline int stream_reader(const struct container *container, int task)
{
    return container->nstreams == container->team->size
               ? task
               : file_of(&container->streams[task])->leader;
}

static inline bool is_root(const struct container *container)
{
    return container->team->rank == ROOT;
}

/* File 0, if this member leads it. */
static inline struct owned_file *led_head(const struct container *container)
{
    return container->nled && !container->owned->id.number ? container->owned : NULL;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared */
#define for_each_stream_in(each, file)                                                             \
    for (struct stream *each = (file)->first_stream; each; (each) = (each)->next_in_file)

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
