/* What an open was asked for: by the site, by the words of its mode, and by SIONlib's variables.
 * mode.c has the meaning of each word, and combine.c the rules for words that meet. */
#ifndef MODE_MODE_H
#define MODE_MODE_H

#include "base/buffer.h"

/* The kinds of open. */
enum kind {
    SERIAL,
    ONE_RANK,
    PARALLEL,
    MAPPED,
    ANY_RANKS, /* every member reads all streams */
};

struct mode {
    bool reads, writes, appends;
    bool posix, keyval, big_endian, continuous, hints;
    bool checksum;   /* cover the program's own bytes too */
    bool nochecksum; /* cover nothing */

    bool sync, atomic, nodefiles;
    int buddy;   /* copies */
    bool routed; /* the program has set a router */

    int64_t async; /* the size of the buffer, or 0 */
    bool keep_staged;
    char stage[PATH_MAX]; /* a directory, or empty */

    bool packed, merge, msa;
    int collsize; /* 0 or less: automatic */
    int collnum;  /* if above 0, it decides in place of collsize */

    int turn_width; /* tasks of a file that work at once in a transaction; 0: automatic */

    /* Sets of words: those that are turned on, those that were turned off, and those that the
     * program's own mode names. */
    uint32_t on, declined, own;
};

enum word_id {
    WORD_APPEND,
    WORD_POSIX,
    WORD_KEYVAL,
    WORD_ENDIANNESS,
    WORD_CONTINUOUS,
    WORD_CHECKSUM,
    WORD_NOCHECKSUM,
    WORD_SYNC,
    WORD_ATOMIC,
    WORD_NODEFILES,
    WORD_BUDDY,
    WORD_ASYNC,
    WORD_STAGE,
    WORD_KEEPSTAGED,
    WORD_COLLECTIVE,
    WORD_COLLSIZE,
    WORD_MERGE,
    WORD_MSA,
    WORD_WITHOUT_EFFECT,
    WORD_ROUTER, /* no word, but it meets the others like one that the program has given */
};

static inline uint32_t word_bit(enum word_id word)
{
    return (uint32_t)1 << word;
}

/* Whether the program itself has asked for it, and not just the site. */
static inline bool mode_insists(const struct mode *mode, enum word_id word)
{
    return mode->on & mode->own & word_bit(word);
}

static inline bool mode_restarts(const struct mode *mode)
{
    return mode->reads && mode->buddy;
}

static inline bool mode_stages(const struct mode *mode)
{
    return mode->writes && *mode->stage;
}

/* mode.c */

/* `site` holds words that `text` can override. It may be NULL. */
int mode_parse(struct mode *mode, const char *site, const char *text, enum kind kind, bool routed);

/* Refuses what a site may not say: there, an unknown word is an error. */
int mode_check_site(const char *site);

/* Warns of each unknown word, unless this process has done so before. */
void mode_warn_of_unknown(const char *text, const char *name, int rank);

/* For an edge, which must know which of its arguments are inputs. */
bool mode_writes(const char *text) SHARED(mode_writes);
bool mode_has_buddy(const char *text) SHARED(mode_has_buddy);

const char *word_name(enum word_id word);

/* Appends the words that would give this mode, as a text. */
void mode_put_words(struct buffer *text, const struct mode *mode);

/* The wished size of a group among so many tasks. */
int mode_group_size(const struct mode *mode, int tasks);

/* combine.c */

/* From the words that are on to the fields. It refuses words that exclude each other. */
int mode_combine(struct mode *mode, enum kind kind);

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

#endif
