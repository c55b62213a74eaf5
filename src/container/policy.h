/* The two things in which containers differ, as tables of functions: how written files become the
 * container, and what protects them against loss. commit/ and redundancy/ fill them in, and the
 * edge picks one of each. This folder knows no implementation.
 *
 * Neither knows the other. A member has one list of the files that it owns: redundancy adds to the
 * list, and the commit creates, finishes and renames whatever is on it.
 *
 * A collective hook is called on every member, even one that has failed and has no mode. It is
 * given that member's error, and gives it back or a new one. Any hook may be NULL. */
#ifndef CONTAINER_POLICY_H
#define CONTAINER_POLICY_H

#include "fileset/instances.h"

struct container;
struct file;
struct owned_file;

struct commit_ops {
    /* The files are written under their final names, so the open destroys the old container. */
    bool overwrites;

    /* Collective, before a writer's leaders create their files. */
    int (*begin)(struct container *container, int err);

    /* At its owner: opens a new file's part. */
    int (*create)(struct container *container, struct owned_file *file);

    /* Collective, once members know their streams and before they open their files. It may point a
     * member's channels somewhere else. Readers run this hook too, and no other. */
    int (*redirect)(struct container *container, int err);

    /* At every member, for each file that it has written to, once its data is there. */
    int (*seal)(struct container *container, struct file *file);

    /* At its owner: gives a file its tables, and closes it. */
    int (*finish)(struct container *container, struct owned_file *file);

    /* Collective, once all owned files are finished. After an error it undoes what it can. */
    int (*commit)(struct container *container, int err);

    /* At every member, after an open that all know to have failed. */
    void (*undo)(struct container *container);
};

/* What a recovery leaves for the open to go on with. */
struct recovered {
    struct owned_file *files; /* the originals that this member has loaded, by number */
    int count;
    int32_t *leaders;  /* by file: the member that has loaded it */
    struct index head; /* at the root: a copy of file 0's index */
};

struct redundancy_ops {
    enum scheme scheme;

    /* Collective, in a writer's open, before any file is touched: refuses a layout that cannot be
     * protected, adds to the owned files, and sets container->layers. */
    int (*plan)(struct container *container, int err);

    /* Once writers know their streams: says which of them keep a mirror. */
    void (*choose_mirrors)(struct container *container);

    /* Collective, once the originals are finished: creates, fills and finishes the added files. */
    int (*protect)(struct container *container, int err);

    /* Collective, before a reader's root plans: finds a whole instance of every original, making it
     * again if need be. If it leaves `leaders` NULL, the open goes by the name alone. */
    int (*recover)(struct container *container, int err, struct recovered *recovered);

    /* Collective, once readers know their streams: brings them those that they cannot see. */
    int (*fetch)(struct container *container, int err);
};

#endif
