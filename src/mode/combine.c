/* How words combine with each other and with the kinds of open. The reach in the table of words,
 * the conflicts here and check_needs are all the rules there are, and doc/api.md shows them. */
#include "mode/words.h"

#include "format/crc.h"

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
    {WORD_LOCAL, WORD_STAGE, false},
    {WORD_BACKGROUND, WORD_STAGE, false},
    /* A program that asks for these relies on its close, which a stage returns from early. */
    {WORD_STAGE, WORD_ATOMIC, true},
    {WORD_STAGE, WORD_SYNC, true},
};

static bool has(const struct mode *mode, enum word_id word)
{
    return mode->said[word].is_on;
}

static void drop_words_without_effect(struct mode *mode, enum kind kind)
{
    int open = mode->reads
                   ? (kind == PARALLEL || kind == ANY_RANKS ? PARALLEL_READER : OTHER_READER)
               : kind == PARALLEL ? PARALLEL_WRITER
               : kind == MAPPED   ? MAPPED_WRITER
                                  : SERIAL_WRITER;
    open |= mode->any_size ? ANY_SIZE_WRITER : 0;
    /* As in SIONlib, but not in silence. */
    mode->said[WORD_BUDDY].is_ignored = open == MAPPED_WRITER && mode_insists(mode, WORD_BUDDY);
    for (enum word_id id = 0; id < WORDS; id++)
        if (!((mode_insists(mode, id) ? word_table[id].reach : word_table[id].site_reach) & open))
            mode->said[id].is_on = false;
    mode->said[WORD_MERGE].is_on &= has(mode, WORD_COLLECTIVE) || has(mode, WORD_BUDDY);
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
            mode->said[first ? it->second : it->first].is_on = false;
    }
    for (const struct conflict *it = conflicts; it < end; it++)
        if (applies(it, mode) && has(mode, it->first) && has(mode, it->second) && !it->works)
            return refuse("%s does not combine with %s", *word_table[it->first].names,
                          *word_table[it->second].names);
    return 0;
}

static void imply(struct words *words, bool condition, enum word_id word)
{
    struct word_state *state = &words->mode.said[word];
    if (condition && !state->is_on && !state->was_turned_off) {
        state->is_on = true;
        word_set(words, word, word_table[word].alone);
    }
}

static void set_packing(struct mode *mode, enum kind kind)
{
    /* As in SIONlib, the files of a buddy checkpoint are packed, by default as one group. */
    if (mode->writes && mode->buddy && kind == PARALLEL && !mode->packed &&
        !mode->said[WORD_COLLECTIVE].was_turned_off) {
        mode->collsize = INT_MAX;
        mode->packed = true;
    }
    mode->merge &= mode->packed;
    if (!mode->packed)
        mode->collsize = mode->collnum = 0;
}

/* Words that would do nothing without another. */
static int check_needs(const struct words *words)
{
    const struct mode *mode = &words->mode;
    if (mode->live)
        return refuse("live is for reading");
    if (mode_insists(mode, WORD_GROUP) && !mode->parity)
        return refuse("group needs parity");
    if (has(mode, WORD_DRAIN) && !has(mode, WORD_LOCAL))
        return refuse("drain needs local");
    if (words->series.signals & words->series.save_signals)
        return refuse("signal and savesignal name the same signal; give each its own");
    if (has(mode, WORD_FROM) && words->series.restart == AFRESH)
        return refuse(
            "from does not combine with restart=no; to begin a new run from it, name a new folder");
    if (mode->parity >= mode->group)
        return refuse("parity=%d needs a group of more files than that, but group is %d",
                      mode->parity, mode->group);
    if (mode_insists(mode, WORD_COMPRESS) && !mode->keyval && !mode->appends)
        return refuse("compress=%s is for arrays and lists, which need keyval",
                      codec_name(mode->codec));
    return mode->codec && (mode->keyval || mode->appends) ? codec_check_built(mode->codec) : 0;
}

int words_combine(struct words *words, enum kind kind)
{
    struct mode *mode = &words->mode;
    drop_words_without_effect(mode, kind);
    /* First, so that an append to which a site's `atomic` gives way is still synced. */
    imply(words, has(mode, WORD_ATOMIC), WORD_SYNC);
    int err = resolve_conflicts(mode);
    imply(words, mode->writes && has(mode, WORD_STAGE), WORD_ASYNC);
    imply(words, mode->any_size && !has(mode, WORD_FILES), WORD_NODEFILES);
    for (enum word_id id = 0; id < WORDS; id++)
        if (!has(mode, id))
            word_set(words, id, word_table[id].otherwise);
    mode->big_endian &= mode->writes;
    mode->hints &= mode->writes && kind == PARALLEL;
    set_packing(mode, kind);
    return err || !mode->writes ? err : check_needs(words);
}

/* Of the words before `end`, whose fields `words` must have. */
static uint32_t sum_agreed(uint32_t crc, const void *words, enum word_id end)
{
    for (enum word_id id = 0; id < end; id++)
        if (word_table[id].must_agree)
            crc = crc32c(crc, &(int64_t){word_get(words, id)}, sizeof(int64_t));
    return crc;
}

uint32_t words_signature(const struct words *words)
{
    return sum_agreed(0, words, WORDS);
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
    const int derived[] = {mode->writes, mode->collnum, steps.for_all,
                           mode->writes ? steps.commit : 0};
    steps.signature = sum_agreed(crc32c(0, derived, sizeof derived), mode, WORD_ROUTER);
    return steps;
}
