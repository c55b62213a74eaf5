/* How mode words combine with each other and with the kinds of open. The two tables here and
 * check_needs are all the rules there are, and doc/api.md shows them. */
#include "mode/mode.h"

#include "format/crc.h"

#define DEFAULT_ASYNC (64 * MiB)

/* The opens on which a word has an effect. It is harmless on the others. */
enum {
    PARALLEL_WRITER = 1,
    SERIAL_WRITER = 2,
    MAPPED_WRITER = 4,
    WRITER = PARALLEL_WRITER | SERIAL_WRITER | MAPPED_WRITER,
    PARALLEL_READER = 8,
    OTHER_READER = 16, /* serial, one-rank and mapped */
    READER = PARALLEL_READER | OTHER_READER,
    ANY_SIZE_WRITER = 32, /* a parallel one, too */
};

/* A site's words go to every open, so none that would make a reader demand something applies. */
static const struct {
    int program, site;
} reach[] = {
    [WORD_APPEND] = {WRITER, 0},
    [WORD_POSIX] = {WRITER | READER, WRITER | READER},
    [WORD_KEYVAL] = {WRITER, WRITER},
    [WORD_ENDIANNESS] = {WRITER, WRITER},
    [WORD_CONTINUOUS] = {WRITER, WRITER},
    [WORD_CHECKSUM] = {WRITER | READER, WRITER},
    [WORD_NOCHECKSUM] = {WRITER | READER, WRITER | READER},
    [WORD_SYNC] = {WRITER, WRITER},
    [WORD_ATOMIC] = {WRITER, WRITER},
    [WORD_COMPLETE] = {WRITER, WRITER},
    [WORD_QUIET] = {WRITER | READER, WRITER | READER},
    [WORD_LIVE] = {WRITER | READER, 0},
    [WORD_STATS] = {WRITER | READER, WRITER | READER},
    [WORD_FILES] = {WRITER, ANY_SIZE_WRITER},
    [WORD_NODEFILES] = {WRITER, WRITER},
    [WORD_BUDDY] = {PARALLEL_WRITER | SERIAL_WRITER | READER, PARALLEL_WRITER | PARALLEL_READER},
    [WORD_PARITY] = {WRITER | READER, PARALLEL_WRITER | PARALLEL_READER},
    [WORD_GROUP] = {WRITER | READER, PARALLEL_WRITER | PARALLEL_READER},
    [WORD_COMPRESS] = {WRITER, WRITER},
    [WORD_STRIPES] = {WRITER, WRITER},
    [WORD_STRIPESIZE] = {WRITER, WRITER},
    [WORD_ASYNC] = {WRITER, WRITER},
    [WORD_STAGE] = {WRITER | READER, WRITER | READER},
    [WORD_KEEPSTAGED] = {WRITER, WRITER},
    [WORD_COLLECTIVE] = {PARALLEL_WRITER, PARALLEL_WRITER},
    [WORD_COLLSIZE] = {PARALLEL_WRITER, PARALLEL_WRITER},
    [WORD_MERGE] = {PARALLEL_WRITER, PARALLEL_WRITER},
    [WORD_MSA] = {PARALLEL_WRITER | PARALLEL_READER, PARALLEL_WRITER | PARALLEL_READER},
    [WORD_WITHOUT_EFFECT] = {0, 0},
    [WORD_ROUTER] = {WRITER | READER, 0},
};

/* Pairs that a writer cannot have, and two for a reader. If the site has set one word and the
 * program the other, the site's gives way. If the same side has set both, the open is refused,
 * unless they do work together and only the site must not combine them behind the program's back.
 */
static const struct conflict {
    enum word_id first, second;
    bool works;
} conflicts[] = {
    {WORD_APPEND, WORD_ATOMIC, false},
    {WORD_APPEND, WORD_STAGE, false},
    {WORD_APPEND, WORD_BUDDY, false},
    {WORD_APPEND, WORD_MERGE, false},
    {WORD_LIVE, WORD_BUDDY, false},
    {WORD_LIVE, WORD_PARITY, false},
    {WORD_APPEND, WORD_COMPLETE, false},
    {WORD_FILES, WORD_NODEFILES, false},
    {WORD_NODEFILES, WORD_MSA, false},
    {WORD_APPEND, WORD_PARITY, false},
    {WORD_BUDDY, WORD_PARITY, false},
    {WORD_STAGE, WORD_PARITY, false},
    {WORD_STAGE, WORD_BUDDY, false},
    {WORD_STAGE, WORD_ROUTER, false},
    /* A program that asks for these relies on its close, which a stage returns from early. */
    {WORD_STAGE, WORD_ATOMIC, true},
    {WORD_STAGE, WORD_SYNC, true},
};

static bool has(const struct mode *mode, enum word_id word)
{
    return mode->on & word_bit(word);
}

static void drop_words_without_effect(struct mode *mode, enum kind kind)
{
    int open = mode->reads
                   ? (kind == PARALLEL || kind == ANY_RANKS ? PARALLEL_READER : OTHER_READER)
               : kind == PARALLEL ? PARALLEL_WRITER
               : kind == MAPPED   ? MAPPED_WRITER
                                  : SERIAL_WRITER;
    open |= mode->any_size ? ANY_SIZE_WRITER : 0;
    if (open == MAPPED_WRITER && mode_insists(mode, WORD_BUDDY))
        mode->ignored = word_bit(WORD_BUDDY); /* as in SIONlib, but not in silence */
    for (enum word_id word = 0; word <= WORD_ROUTER; word++)
        if (!((mode_insists(mode, word) ? reach[word].program : reach[word].site) & open))
            mode->on &= ~word_bit(word);
    if (!has(mode, WORD_COLLECTIVE) && !has(mode, WORD_BUDDY))
        mode->on &= ~word_bit(WORD_MERGE);
}

static bool applies(const struct conflict *conflict, const struct mode *mode)
{
    return mode->writes || conflict->first == WORD_LIVE;
}

static int resolve_conflicts(struct mode *mode)
{
    const struct conflict *end = conflicts + sizeof conflicts / sizeof *conflicts;
    for (const struct conflict *it = conflicts; it < end; it++) {
        bool first = mode_insists(mode, it->first), second = mode_insists(mode, it->second);
        if (applies(it, mode) && first != second && (!it->works || second))
            mode->on &= ~word_bit(first ? it->second : it->first);
    }
    for (const struct conflict *it = conflicts; it < end; it++)
        if (applies(it, mode) && has(mode, it->first) && has(mode, it->second) && !it->works)
            return refuse("%s does not combine with %s", word_name(it->first),
                          word_name(it->second));
    return 0;
}

static void imply(struct mode *mode, bool condition, enum word_id word)
{
    if (condition && !(mode->declined & word_bit(word)))
        mode->on |= word_bit(word);
}

static void set_packing(struct mode *mode, enum kind kind)
{
    /* As in SIONlib, the files of a buddy checkpoint are packed, by default as one group. */
    bool implied = mode->writes && mode->buddy && kind == PARALLEL &&
                   !((mode->on | mode->declined) & word_bit(WORD_COLLECTIVE));
    mode->collsize = implied ? INT_MAX : mode->collsize;
    mode->packed = implied || has(mode, WORD_COLLECTIVE);
    mode->merge = mode->packed && has(mode, WORD_MERGE);
    mode->msa = has(mode, WORD_MSA);
    if (!mode->packed)
        mode->collsize = mode->collnum = 0;
}

/* Words that would do nothing without another. */
static int check_needs(const struct mode *mode)
{
    if (mode->live)
        return refuse("live is for reading");
    if (mode_insists(mode, WORD_GROUP) && !mode->parity)
        return refuse("group needs parity");
    if (mode->parity >= mode->group)
        return refuse("parity=%d needs a group of more files than that, but group is %d",
                      mode->parity, mode->group);
    if (mode_insists(mode, WORD_COMPRESS) && !mode->keyval && !mode->appends)
        return refuse("compress=%s is for arrays and lists, which need keyval",
                      codec_name(mode->codec));
    return mode->codec && (mode->keyval || mode->appends) ? codec_check_built() : 0;
}

int mode_combine(struct mode *mode, enum kind kind)
{
    drop_words_without_effect(mode, kind);
    /* First, so that an append to which a site's `atomic` gives way is still synced. */
    imply(mode, has(mode, WORD_ATOMIC), WORD_SYNC);
    int err = resolve_conflicts(mode);
    imply(mode, mode->writes && has(mode, WORD_STAGE), WORD_ASYNC);
    imply(mode, mode->any_size && !has(mode, WORD_FILES), WORD_NODEFILES);

    mode->appends = has(mode, WORD_APPEND);
    mode->posix = has(mode, WORD_POSIX);
    mode->keyval = has(mode, WORD_KEYVAL);
    mode->big_endian &= mode->writes;
    mode->continuous = has(mode, WORD_CONTINUOUS);
    mode->hints &= mode->writes && kind == PARALLEL;
    mode->checksum = has(mode, WORD_CHECKSUM);
    mode->nochecksum = has(mode, WORD_NOCHECKSUM);
    mode->sync = has(mode, WORD_SYNC);
    mode->buddy = has(mode, WORD_BUDDY) ? mode->buddy : 0;
    mode->complete = has(mode, WORD_COMPLETE);
    mode->quiet = has(mode, WORD_QUIET);
    mode->live = has(mode, WORD_LIVE);
    mode->stats = has(mode, WORD_STATS);
    mode->files = has(mode, WORD_FILES) ? mode->files : 0;
    mode->nodefiles = has(mode, WORD_NODEFILES);
    mode->async = !has(mode, WORD_ASYNC) ? 0 : mode->async ? mode->async : DEFAULT_ASYNC;
    mode->keep_staged = has(mode, WORD_KEEPSTAGED);
    if (!has(mode, WORD_STAGE))
        *mode->stage = 0;
    mode->atomic = has(mode, WORD_ATOMIC);
    mode->parity = has(mode, WORD_PARITY) ? mode->parity : 0;
    mode->group = has(mode, WORD_GROUP) ? mode->group : DEFAULT_GROUP;
    mode->codec = has(mode, WORD_COMPRESS) ? mode->codec : NO_CODEC;
    mode->striping.count = has(mode, WORD_STRIPES) ? mode->striping.count : 0;
    mode->striping.size = has(mode, WORD_STRIPESIZE) ? mode->striping.size : 0;
    set_packing(mode, kind);
    return err || !mode->writes ? err : check_needs(mode);
}

struct steps mode_steps(const struct mode *mode, enum kind kind)
{
    struct steps steps = {.commit = *mode->stage   ? STAGED_COMMIT
                                    : mode->atomic ? ATOMIC
                                                   : IN_PLACE,
                          .scheme = mode->parity  ? PARITY
                                    : mode->buddy ? BUDDY
                                                  : NO_REDUNDANCY,
                          .writes = mode->writes,
                          .by_node = mode->nodefiles,
                          .live = mode->live,
                          .for_all = kind == ANY_RANKS};
    /* A reader's stage is its own affair, and takes no step. */
    const int common[] = {mode->writes,
                          mode->appends,
                          mode->keyval,
                          mode->big_endian,
                          mode->checksum,
                          mode->nochecksum,
                          mode->packed,
                          mode->merge,
                          mode->msa,
                          mode->collsize,
                          mode->collnum,
                          mode->sync,
                          mode->buddy,
                          mode->nodefiles,
                          steps.for_all,
                          mode->writes ? steps.commit : 0,
                          mode->complete,
                          mode->live,
                          mode->stats,
                          mode->parity,
                          mode->parity ? mode->group : 0};
    steps.signature = crc32c(0, common, sizeof common);
    return steps;
}
