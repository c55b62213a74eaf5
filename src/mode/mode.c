/* The meaning of each mode word. A program's own mode is read as leniently as SIONlib reads it,
 * since old programs must go on working. A site's words are new, so there a mistake is refused. */
#include "mode/mode.h"

#include <stdatomic.h>
#include <stdio.h>

#include "format/crc.h"
#include "mode/words.h"

/* A word as it is being applied. A function that takes its value decides whether it is on. */
struct setting {
    struct word word;
    bool from_site, on;
};

/* What is not a number is 0. */
static int lenient_number(const char *text)
{
    return text ? (int)max64(-1, min64(strtoll(text, NULL, 10), INT_MAX)) : 0;
}

static int take_switch(struct mode *mode, struct setting *it)
{
    (void)mode;
    return word_as_switch(&it->word, &it->on);
}

/* SIONlib ignores the value of its own switches. */
static int take_sionlib_switch(struct mode *mode, struct setting *it)
{
    return it->from_site ? take_switch(mode, it) : 0;
}

static int take_ansi(struct mode *mode, struct setting *it)
{
    int err = take_sionlib_switch(mode, it);
    it->on = !it->on;
    return err;
}

static int take_keyval(struct mode *mode, struct setting *it)
{
    (void)mode;
    it->on =
        word_says_yes(&it->word) || is(it->word.value, "inline") || is(it->word.value, "default");
    bool understood = it->on || word_says_no(&it->word);
    return understood || !it->from_site ? 0 : refuse_value(&it->word, "inline");
}

static int take_endianness(struct mode *mode, struct setting *it)
{
    mode->big_endian = is(it->word.value, "big");
    bool understood = mode->big_endian || is(it->word.value, "little") || word_says_no(&it->word);
    return understood || !it->from_site ? 0 : refuse_value(&it->word, "big or little");
}

static int take_collsize(struct mode *mode, struct setting *it)
{
    mode->collsize = lenient_number(it->word.value.text);
    bool checked = it->from_site && it->on && !is(it->word.value, "-1");
    return checked ? word_as_count(&it->word, &mode->collsize) : 0;
}

static int take_buddy(struct mode *mode, struct setting *it)
{
    it->on |= !it->from_site && is(it->word.value, "0"); /* to SIONlib, that is one copy */
    mode->buddy = 1;
    int err = !it->on || word_says_yes(&it->word) ? 0 : word_as_count(&it->word, &mode->buddy);
    mode->buddy = (int)max64(mode->buddy, 1);
    return err;
}

/* A count from 1 up to `most`. A word that can stand alone then means 1, and can be turned off. */
static int take_count(struct setting *it, bool stands_alone, int most, int *count)
{
    *count = 1;
    if (stands_alone && (!it->on || word_says_yes(&it->word)))
        return 0;
    it->on |= is(it->word.value, "0");
    if (!it->on || (!word_as_count(&it->word, count) && *count >= 1 && *count <= most))
        return 0;
    char wanted[64];
    (void)snprintf(wanted, sizeof wanted,
                   most == INT_MAX ? "a number from 1 up" : "a number from 1 to %d", most);
    error_forget();
    return refuse_value(&it->word, wanted);
}

static int take_files(struct mode *mode, struct setting *it)
{
    return take_count(it, false, INT_MAX, &mode->files);
}

static int take_parity(struct mode *mode, struct setting *it)
{
    return take_count(it, true, MAX_GROUP - 1, &mode->parity);
}

static int take_group(struct mode *mode, struct setting *it)
{
    return take_count(it, false, MAX_GROUP, &mode->group);
}

static int take_stripes(struct mode *mode, struct setting *it)
{
    return take_count(it, false, MAX_STRIPES, &mode->striping.count);
}

static int take_stripesize(struct mode *mode, struct setting *it)
{
    int64_t *size = &mode->striping.size;
    it->on |= is(it->word.value, "0");
    int err = it->on ? word_as_size(&it->word, size) : 0;
    bool fits = *size % STRIPE_UNIT == 0 && *size <= UINT32_MAX;
    return err || !it->on || fits ? err : refuse_value(&it->word, "a multiple of 64K below 4G");
}

/* Without a codec it is SIONlib's word, which has no effect. */
static int take_compress(struct mode *mode, struct setting *it)
{
    mode->codec = is(it->word.value, "lz4") ? LZ4 : is(it->word.value, "zstd") ? ZSTD : NO_CODEC;
    it->on = mode->codec;
    bool understood = it->on || word_says_yes(&it->word) || word_says_no(&it->word);
    return understood ? 0 : refuse_value(&it->word, "lz4 or zstd");
}

static int take_async(struct mode *mode, struct setting *it)
{
    mode->async = 0;
    if (!it->on || word_says_yes(&it->word))
        return 0;
    int err = word_as_size(&it->word, &mode->async);
    return err || mode->async >= 4 * KiB ? err : refuse_value(&it->word, "at least 4K");
}

static int take_stage(struct mode *mode, struct setting *it)
{
    return it->on ? word_as_path(&it->word, mode->stage) : 0;
}

static int take_sionfwd(struct mode *mode, struct setting *it)
{
    (void)mode;
    return it->on ? refuse("I/O forwarding (sionfwd) is not provided") : 0;
}

/* Of several names for one word, messages use the first. */
static const struct meaning {
    const char *name;
    enum word_id id;
    int (*take)(struct mode *mode, struct setting *it);
} meanings[] = {
    {"append", WORD_APPEND, take_switch},
    {"a", WORD_APPEND, take_switch},
    {"ab", WORD_APPEND, take_switch},
    {"ba", WORD_APPEND, take_switch},
    {"posix", WORD_POSIX, take_sionlib_switch},
    {"ansi", WORD_POSIX, take_ansi},
    {"keyval", WORD_KEYVAL, take_keyval},
    {"endianness", WORD_ENDIANNESS, take_endianness},
    {"continuous", WORD_CONTINUOUS, take_switch},
    {"checksum", WORD_CHECKSUM, take_switch},
    {"nochecksum", WORD_NOCHECKSUM, take_switch},
    {"sync", WORD_SYNC, take_switch},
    {"atomic", WORD_ATOMIC, take_switch},
    {"complete", WORD_COMPLETE, take_switch},
    {"quiet", WORD_QUIET, take_switch},
    {"live", WORD_LIVE, take_switch},
    {"stats", WORD_STATS, take_switch},
    {"files", WORD_FILES, take_files},
    {"nodefiles", WORD_NODEFILES, take_switch},
    {"buddy", WORD_BUDDY, take_buddy},
    {"parity", WORD_PARITY, take_parity},
    {"group", WORD_GROUP, take_group},
    {"compress", WORD_COMPRESS, take_compress},
    {"stripes", WORD_STRIPES, take_stripes},
    {"stripesize", WORD_STRIPESIZE, take_stripesize},
    {"async", WORD_ASYNC, take_async},
    {"stage", WORD_STAGE, take_stage},
    {"keepstaged", WORD_KEEPSTAGED, take_switch},
    {"collective", WORD_COLLECTIVE, take_sionlib_switch},
    {"collsize", WORD_COLLSIZE, take_collsize},
    {"cmerge", WORD_MERGE, take_sionlib_switch},
    {"collectivemerge", WORD_MERGE, take_sionlib_switch},
    {"collmsa", WORD_MSA, take_sionlib_switch},
    {"buffered", WORD_WITHOUT_EFFECT, take_sionlib_switch},
    {"sionfwd", WORD_WITHOUT_EFFECT, take_sionfwd},
};

enum { MEANINGS = sizeof meanings / sizeof *meanings };

static const struct meaning *meaning_of(const struct word *word)
{
    for (int i = 0; i < MEANINGS; i++)
        if (is(word->name, meanings[i].name))
            return &meanings[i];
    return NULL;
}

const char *word_name(enum word_id word)
{
    for (int i = 0; i < MEANINGS; i++)
        if (meanings[i].id == word)
            return meanings[i].name;
    return "a router";
}

static bool says_write(const struct word *word)
{
    return is(word->name, "w") || is(word->name, "wb") || is(word->name, "bw");
}

static bool says_read(const struct word *word)
{
    return is(word->name, "r") || is(word->name, "rb") || is(word->name, "br");
}

static bool says_append(const struct word *word)
{
    const struct meaning *meaning = meaning_of(word);
    return meaning && meaning->id == WORD_APPEND && !word_says_no(word);
}

static bool says_buddy(const struct word *word)
{
    return is(word->name, "buddy") && (!word_says_no(word) || is(word->value, "0"));
}

static bool says_quiet(const struct word *word)
{
    return is(word->name, "quiet") && word_says_yes(word);
}

static bool any_word(const char *text, bool says(const struct word *))
{
    for (struct word word; next_word(&text, &word);)
        if (says(&word))
            return true;
    return false;
}

bool mode_writes(const char *text)
{
    return any_word(text, says_write) || any_word(text, says_append);
}

bool mode_has_buddy(const char *text)
{
    return any_word(text, says_buddy);
}

bool mode_is_quiet(const char *text)
{
    return any_word(text, says_quiet);
}

bool mode_knows(const struct word *word)
{
    const struct meaning *meaning = meaning_of(word);
    return meaning && meaning->id != WORD_APPEND;
}

static void turn(struct mode *mode, enum word_id word, bool on)
{
    mode->on = on ? mode->on | word_bit(word) : mode->on & ~word_bit(word);
    mode->declined = on ? mode->declined & ~word_bit(word) : mode->declined | word_bit(word);
    /* These two are one choice, and the later word makes it. */
    if (on && (word == WORD_CHECKSUM || word == WORD_NOCHECKSUM))
        mode->on &= ~word_bit(word == WORD_CHECKSUM ? WORD_NOCHECKSUM : WORD_CHECKSUM);
}

static int apply(struct mode *mode, const char *text, bool from_site)
{
    for (struct word word; next_word(&text, &word);) {
        const struct meaning *meaning = meaning_of(&word);
        if (from_site && !mode_knows(&word))
            return refuse("\"%.*s\" is not an option that can be set here",
                          (int)min64(word.name.length, 100), word.name.text);
        if (!meaning)
            continue;
        struct setting setting = {word, from_site, !word_says_no(&word)};
        int err = meaning->take(mode, &setting);
        if (err)
            return err;
        turn(mode, meaning->id, setting.on);
        mode->own |= from_site ? 0 : word_bit(meaning->id);
    }
    return 0;
}

int mode_check_site(const char *site)
{
    return apply(&(struct mode){0}, site, true);
}

/* A program may open thousands of containers with the same mode. */
static bool is_first_mention(struct slice name)
{
    static _Atomic uint32_t mentioned[32];
    uint32_t hash = crc32c(0, name.text, name.length) | 1;
    for (size_t i = 0; i < sizeof mentioned / sizeof *mentioned; i++) {
        uint32_t found = 0;
        if (atomic_compare_exchange_strong(&mentioned[i], &found, hash) || found == hash)
            return !found;
    }
    return true;
}

void mode_warn(const struct mode *mode, const char *text, const char *name, int rank)
{
    for (struct word word; next_word(&text, &word);) {
        const struct meaning *meaning = meaning_of(&word);
        bool ignored = meaning ? mode->ignored & word_bit(meaning->id)
                               : !says_read(&word) && !says_write(&word);
        if (ignored && is_first_mention(word.name))
            warn(rank, name, "the mode word \"%.*s\" %s, and is ignored",
                 (int)min64(word.name.length, 100), word.name.text,
                 meaning ? "has no effect on a mapped open for writing" : "is unknown");
    }
}

static void read_variables(struct mode *mode)
{
    const char *keyval = getenv("SION_KEYVALUE_MODE"), *collsize = getenv("SION_COLLSIZE");
    if (!(mode->own & word_bit(WORD_KEYVAL)) && keyval && strstr(keyval, "inline"))
        turn(mode, WORD_KEYVAL, true);
    if (collsize)
        mode->collsize = lenient_number(collsize);
    else
        mode->collnum = lenient_number(getenv("SION_COLLNUM"));
    if (collsize || mode->collnum > 0)
        turn(mode, WORD_COLLECTIVE, !collsize || mode->collsize);
    mode->hints = lenient_number(getenv("SION_HINTS")) == 1;
    mode->turn_width = lenient_number(getenv("SION_SERBLOCKSIZE"));
}

int mode_parse(struct mode *mode, const char *site, const char *text, struct circumstances open)
{
    enum kind kind = open.kind;
    uint32_t router = open.routed ? word_bit(WORD_ROUTER) : 0;
    *mode = (struct mode){
        .big_endian = HOST_IS_BIG_ENDIAN, .any_size = open.any_size, .on = router, .own = router};
    if (!text)
        return refuse("the mode is NULL");
    mode->writes = mode_writes(text);
    mode->reads = !mode->writes;
    if (mode->reads && !any_word(text, says_read) && (kind == PARALLEL || kind == MAPPED))
        return refuse("the mode \"%.100s\" says neither to read nor to write", text);
    if (mode->writes && (kind == ONE_RANK || kind == ANY_RANKS))
        return refuse("this open can only read, but the mode is \"%.100s\"", text);

    int err = apply(mode, site, true);
    if (!err && open.any_size)
        err = apply(mode, "keyval,continuous", false);
    if (!err)
        err = apply(mode, text, false);
    if (err)
        return err;
    /* The direction was settled above, and must not turn out to be one that destroys more. */
    turn(mode, WORD_APPEND, any_word(text, says_append));
    read_variables(mode);
    return mode_combine(mode, kind);
}

/* Of a word that is on; negative if it has none that is a number. */
static int64_t number_of(const struct mode *mode, enum word_id word)
{
    switch (word) {
    case WORD_FILES:
        return mode->files;
    case WORD_BUDDY:
        return mode->buddy;
    case WORD_PARITY:
        return mode->parity;
    case WORD_GROUP:
        return mode->group;
    case WORD_STRIPES:
        return mode->striping.count;
    case WORD_STRIPESIZE:
        return mode->striping.size;
    case WORD_ASYNC:
        return mode->async;
    default:
        return -1;
    }
}

void mode_put_words(struct buffer *text, const struct mode *mode)
{
    put_formatted(text, "%s", mode->appends ? "a" : mode->writes ? "w" : "r");
    for (enum word_id word = WORD_POSIX; word < WORD_WITHOUT_EFFECT; word++) {
        if (!(mode->on & word_bit(word)))
            continue;
        put_formatted(text, ",%s", word_name(word));
        if (word == WORD_ENDIANNESS)
            put_formatted(text, "=%s", mode->big_endian ? "big" : "little");
        else if (word == WORD_STAGE)
            put_formatted(text, "=%s", mode->stage);
        else if (word == WORD_COMPRESS)
            put_formatted(text, "=%s", codec_name(mode->codec));
        else if (word == WORD_COLLSIZE)
            put_formatted(text, "=%d", mode->collsize);
        else if (number_of(mode, word) >= 0)
            put_formatted(text, "=%" PRId64, number_of(mode, word));
    }
    put_text(text, mode->atomic && !mode->sync ? ",sync=no" : "");
}

int mode_group_size(const struct mode *mode, int tasks)
{
    if (mode->collnum > 0)
        return (int)divide_up(tasks, min64(mode->collnum, tasks));
    return mode->collsize;
}
