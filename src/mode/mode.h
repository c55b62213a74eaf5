/* What an open was asked for: by the site, by the words of its mode, and by SIONlib's variables.
 * mode.c has the meaning of each word, and combine.c the rules for words that meet. */
#ifndef MODE_MODE_H
#define MODE_MODE_H

#include "format/codec.h"
#include "format/index.h"
#include "os/striping.h"

enum { DEFAULT_GROUP = 8, MAX_GROUP = 64 };

/* The kinds of open. */
enum kind {
    SERIAL,
    ONE_RANK,
    PARALLEL,
    MAPPED,
    ANY_RANKS, /* every member reads all streams */
};

/* How far a reader with redundancy goes. */
enum recovery {
    AS_NEEDED,  /* it verifies the originals, and redundancy files only where it needs them */
    THOROUGH,   /* it verifies all, as a repair does */
    ONLY_COUNT, /* the same, but it changes nothing, and the open ends with E_REJECTED */
};

struct mode {
    bool reads, writes, appends;
    bool posix, keyval, big_endian, continuous, hints;
    bool checksum;   /* cover the program's own bytes too */
    bool nochecksum; /* cover nothing */

    bool sync, atomic, complete, nodefiles;
    bool any_size;     /* the open has no arguments for a chunk size and a number of files */
    int files;         /* 0: not given */
    int buddy;         /* copies */
    int parity, group; /* layers, and the most files that share them */
    enum codec codec;
    struct striping striping;
    enum recovery recovery;
    bool quiet, live, stats;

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
    uint32_t ignored; /* although the program has asked for them, and would expect an effect */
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
    WORD_COMPLETE,
    WORD_QUIET,
    WORD_LIVE,
    WORD_STATS,
    WORD_FILES,
    WORD_NODEFILES,
    WORD_BUDDY,
    WORD_PARITY,
    WORD_GROUP,
    WORD_COMPRESS,
    WORD_STRIPES,
    WORD_STRIPESIZE,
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

/* mode.c */

/* What bears on a mode besides its words. */
struct circumstances {
    enum kind kind;
    bool routed, any_size;
};

/* `site` holds words that `text` can override. It may be NULL. */
int mode_parse(struct mode *mode, const char *site, const char *text, struct circumstances open);

/* Refuses what a site may not say: there, an unknown word is an error. */
int mode_check_site(const char *site);

/* Warns of each word that is unknown or ignored, unless this process has done so before. */
void mode_warn(const struct mode *mode, const char *text, const char *name, int rank);

/* For an edge, which must know which of its arguments are inputs. */
bool mode_writes(const char *text) SHARED(mode_writes);
bool mode_has_buddy(const char *text) SHARED(mode_has_buddy);

/* For a failure that comes before the mode is known. */
bool mode_is_quiet(const char *text) SHARED(mode_is_quiet);

/* Whether a word is one that any open can be given, and not its direction. */
struct word;
bool mode_knows(const struct word *word);

const char *word_name(enum word_id word);

static inline enum word_id scheme_word(enum scheme scheme)
{
    static const enum word_id words[SCHEMES] = {[BUDDY] = WORD_BUDDY, [PARITY] = WORD_PARITY};
    return words[scheme];
}

/* Appends the words that would give this mode, as a text. */
void mode_put_words(struct buffer *text, const struct mode *mode);

/* The wished size of a group among so many tasks. */
int mode_group_size(const struct mode *mode, int tasks);

/* combine.c */

/* From the words that are on to the fields. It refuses words that exclude each other. */
int mode_combine(struct mode *mode, enum kind kind);

enum commit_kind { IN_PLACE, ATOMIC, STAGED_COMMIT };

/* What decides the collective steps of an open. All members follow the root's, even one that has
 * failed and has no mode. */
struct steps {
    uint32_t signature; /* of all that the members must agree on */
    uint8_t commit, scheme;
    bool writes, by_node, live;
    bool for_all; /* the root claims all streams on behalf of every member */
};

struct steps mode_steps(const struct mode *mode, enum kind kind);

#endif
