/* What an open, a series or a repair was asked for: by the site, by the words of its mode, and by
 * SIONlib's variables. words.c has the table of words, and combine.c the rules for words that meet.
 */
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
    ONLY_COUNT, /* the same, but it only counts the files that it would make again */
};

/* clang-format off */
enum word_id {
    /* Of an open, in the order in which they are printed. */
    WORD_APPEND, WORD_POSIX, WORD_KEYVAL, WORD_ENDIANNESS, WORD_CONTINUOUS, WORD_CHECKSUM,
    WORD_NOCHECKSUM, WORD_SYNC, WORD_ATOMIC, WORD_COMPLETE, WORD_OVERLAPS, WORD_QUIET, WORD_LIVE,
    WORD_STATS, WORD_FILES, WORD_NODEFILES, WORD_BUDDY, WORD_PARITY, WORD_GROUP, WORD_COMPRESS,
    WORD_STRIPES, WORD_STRIPESIZE, WORD_ASYNC, WORD_STAGE, WORD_KEEPSTAGED, WORD_COLLECTIVE,
    WORD_COLLSIZE, WORD_MERGE, WORD_MSA, WORD_BUFFERED, WORD_SIONFWD,
    WORD_ROUTER, /* not a word: set if there is a router, so that conflicts can name it */
    /* Of a series. */
    WORD_KEEP, WORD_MILESTONE, WORD_EVERY, WORD_WALLTIME, WORD_SIGNAL, WORD_SAVESIGNAL,
    WORD_RESTART, WORD_FROM, WORD_LEASE, WORD_LOCAL, WORD_DRAIN, WORD_BACKGROUND, WORD_STEPS,
    /* Of a repair. */
    WORD_DRYRUN, WORD_FORCE,
    WORDS
};
/* clang-format on */

/* What has been said of one word. */
struct word_state {
    bool is_on;
    bool was_turned_off;
    bool is_own;     /* the program's own mode names it, and not just the site */
    bool is_ignored; /* although the program has asked for it, and would expect an effect */
};

struct mode {
    bool reads, writes, appends;
    bool posix, keyval, big_endian, continuous, hints;
    bool checksum;   /* cover the program's own bytes too */
    bool nochecksum; /* cover nothing */

    bool sync, atomic, complete, any_overlaps, nodefiles;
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
    struct word_state said[WORDS];
};

/* In place of a step to restart from, and of a walltime. */
enum { NEWEST = -1, NEWEST_OR_FAIL = -2, AFRESH = -3 };
enum { ASK_SLURM = -1 };

struct series_words {
    int64_t keep, drain;
    int64_t milestone, lease, steps; /* 0: not given */
    int64_t every, walltime;         /* or NEVER */
    int64_t signals, save_signals;   /* a bit for each number */
    int64_t restart;
    int64_t background;                   /* the bound of a snapshot, NEVER for none, or 0 */
    char local[PATH_MAX], from[PATH_MAX]; /* or empty */
};

/* The value of every word. A container keeps only the first part. */
struct words {
    struct mode mode;
    struct series_words series;
    struct {
        bool dry_run;
        bool force; /* go on although the file system cannot tell whether the writer is dead */
    } repair;
};

/* Whether the program itself has asked for it, and not just the site. */
static inline bool mode_insists(const struct mode *mode, enum word_id word)
{
    return mode->said[word].is_on && mode->said[word].is_own;
}

/* Whether a writer's bytes have to reach the disk, and the close will not read them back. */
static inline bool mode_needs_no_cache(const struct mode *mode)
{
    return mode->writes && mode->sync && !mode->buddy && !mode->parity && !*mode->stage;
}

/* mode.c */

/* Who has given a text of words. Unknown words in a program's mode are skipped, as SIONlib skips
 * them, since old programs must go on working. Those of all others are refused. */
enum speaker { A_PROGRAM = 1, A_SITE = 2, A_SERIES = 4, A_REPAIR = 8, NOBODY_SAYS = 16 };

/* What bears on a mode besides its words. */
struct circumstances {
    enum kind kind;
    bool routed, any_size;
    bool in_series; /* then the mode has no word for the direction: a writer has any_size */
};

/* The words in force for an open. `site` holds words that `text` can override. It may be NULL. */
int words_resolve(struct words *words, const char *site, const char *text,
                  struct circumstances open);

/* Only reads a text into `words`, which starts zeroed; a later word overrides an earlier. */
int words_read(struct words *words, const char *text, enum speaker speaker);

/* Warns of each word that is unknown or ignored, unless this process has done so before. */
void mode_warn(const struct mode *mode, const char *text, const char *name, int rank);

/* These look at the text alone, before the open. A public call needs them to tell which of its
 * arguments are inputs. */
bool mode_writes(const char *text) SHARED(mode_writes);
bool mode_has_buddy(const char *text);

/* For a failure that comes before the mode is known. */
bool mode_is_quiet(const char *text);

/* Appends the words that would give this mode, as a text. */
void mode_put_words(struct buffer *text, const struct mode *mode);

/* The wished size of a group among so many tasks. */
int mode_group_size(const struct mode *mode, int tasks);

/* combine.c */

/* Turns off what has no effect or gives way, and refuses words that exclude each other. */
int words_combine(struct words *words, enum kind kind);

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

/* A checksum of all words on which the members of a series must agree. */
uint32_t words_signature(const struct words *words);

#endif
