/* What an open was asked for: by the site, by the words of its mode, and by SIONlib's variables. */
#ifndef CONTAINER_MODE_H
#define CONTAINER_MODE_H

#include "base/error.h"

enum kind {
    SERIAL,
    ONE_RANK,
    PARALLEL,
    MAPPED,
    EVERYONE, /* every member reads all streams */
};

enum checksums {
    CHECKSUMS_USUAL,
    CHECKSUMS_NONE,
    CHECKSUMS_ALL, /* the program's own bytes too */
};

struct mode {
    bool reads, writes, appends;
    bool posix, keyval, big_endian, continuous, hints;
    enum checksums checksums;

    bool sync, atomic, nodefiles;
    bool declines_sync, declines_async; /* which atomic and stage otherwise imply */
    int buddy;                          /* copies */

    int64_t async; /* the size of the buffer, or 0 */
    bool keep_staged;
    char stage[PATH_MAX]; /* a directory, or empty */

    bool packed, merge, msa;
    int collsize; /* 0 or less: automatic */
    int collnum;  /* if above 0, it decides in place of collsize */

    int turn_width; /* tasks of a file that work at once in a transaction; 0: automatic */
};

static inline bool mode_restarts(const struct mode *mode)
{
    return mode->reads && mode->buddy;
}

static inline bool mode_stages(const struct mode *mode)
{
    return mode->writes && *mode->stage;
}

/* `site` holds words that `text` can override. It may be NULL. */
int mode_parse(struct mode *mode, const char *site, const char *text, enum kind kind);

/* Refuses what a site may not say: there, an unknown word is an error. */
int mode_check_site(const char *site);

/* For an edge, which must know which of its arguments are inputs. */
bool mode_writes(const char *text) SHARED(mode_writes);
bool mode_has_buddy(const char *text) SHARED(mode_has_buddy);

/* The words that add steps to an open. All members follow the root's, even one that has no mode. */
enum steps {
    STEP_NODES = 1,
    STEP_ATOMIC = 2,
    STEP_RESTART = 4,
    STEP_APPEND = 8,
    STEP_STAGE = 16,
    STEP_LIMIT = 256
};

/* A number above 0 for all that the members of a team must agree on. It ends in the steps. */
int64_t mode_signature(const struct mode *mode);

/* The wished size of a group among so many tasks. */
int mode_group_size(const struct mode *mode, int tasks);

#endif
