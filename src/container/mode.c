/* Parsing a mode: a comma-separated list of `word` or `word=value`. */
#include "container/mode.h"

#include "base/buffer.h"
#include "format/crc.h"

struct word {
    const char *text, *value; /* neither is terminated; value is NULL if there is no `=` */
    size_t length, value_length;
};

static bool next_word(const char **text, struct word *word)
{
    if (!*text)
        return false;
    size_t span = strcspn(*text, ",");
    *word = (struct word){.text = *text, .length = strcspn(*text, ",=")};
    if (word->length < span) {
        word->value = *text + word->length + 1;
        word->value_length = span - word->length - 1;
    }
    *text = (*text)[span] ? *text + span + 1 : NULL;
    return true;
}

static bool same(const char *text, size_t length, const char *wanted)
{
    return text && strlen(wanted) == length && !memcmp(text, wanted, length);
}

static bool is(const struct word *word, const char *name)
{
    return same(word->text, word->length, name);
}

static bool has_value(const struct word *word, const char *value)
{
    return same(word->value, word->value_length, value);
}

/* As lenient as SIONlib, for which what is not a number is 0. */
static int lenient_number(const char *text)
{
    return text ? (int)max64(-1, min64(strtoll(text, NULL, 10), INT_MAX)) : 0;
}

static bool is_write_word(const struct word *word)
{
    return is(word, "w") || is(word, "wb") || is(word, "bw");
}

bool mode_writes(const char *text)
{
    for (struct word word; next_word(&text, &word);)
        if (is_write_word(&word))
            return true;
    return false;
}

bool mode_has_buddy(const char *text)
{
    for (struct word word; next_word(&text, &word);)
        if (is(&word, "buddy"))
            return true;
    return false;
}

int mode_parse_repair(const char *text, bool *dry_run)
{
    for (struct word word; next_word(&text, &word);)
        if (is(&word, "dryrun") && !word.value)
            *dry_run = true;
        else if (word.length)
            return refuse("%.*s is not a word of sion_repair", (int)word.length, word.text);
    return 0;
}

static int apply_buddy(struct mode *mode, const struct word *word)
{
    if (word->value && strspn(word->value, "0123456789") != word->value_length)
        return refuse("buddy=%.*s is not a number of copies", (int)word->value_length, word->value);
    mode->buddy = (int)max64(1, lenient_number(word->value));
    return 0;
}

static bool apply_sionlib_word(struct mode *mode, const struct word *word)
{
    if (is(word, "ansi") || is(word, "posix"))
        mode->posix = is(word, "posix");
    else if (is(word, "keyval"))
        mode->keyval |= !word->value || has_value(word, "inline") || has_value(word, "default");
    else if (is(word, "endianness"))
        mode->big_endian = has_value(word, "big");
    else if (is(word, "collective"))
        mode->packed = true;
    else if (is(word, "collsize"))
        mode->collsize = lenient_number(word->value);
    else if (is(word, "collectivemerge") || is(word, "cmerge"))
        mode->merge = true;
    else if (is(word, "collmsa"))
        mode->msa = true;
    else
        return is(word, "buffered") || is(word, "compress");
    return true;
}

static bool apply_switch(struct mode *mode, const struct word *word)
{
    if (is(word, "continuous"))
        mode->continuous = true;
    else if (is(word, "sync"))
        mode->sync = true;
    else if (is(word, "atomic"))
        mode->atomic = mode->sync = true;
    else if (is(word, "nodefiles"))
        mode->nodefiles = true;
    else if (is(word, "checksum"))
        mode->checksums = CHECKSUMS_ALL;
    else if (is(word, "nochecksum"))
        mode->checksums = CHECKSUMS_NONE;
    else
        return false;
    return true;
}

static int apply(struct mode *mode, const struct word *word)
{
    if (is_write_word(word))
        mode->writes = true;
    else if (is(word, "r") || is(word, "rb") || is(word, "br"))
        mode->reads = true;
    else if (is(word, "buddy"))
        return apply_buddy(mode, word);
    else if (is(word, "sionfwd"))
        return refuse("I/O forwarding (sionfwd) is not provided");
    else if (!apply_sionlib_word(mode, word) && apply_switch(mode, word) && word->value)
        return refuse("the mode word %.*s takes no value", (int)word->length, word->text);
    return 0;
}

static void read_environment(struct mode *mode, const char *text)
{
    const char *keyval = getenv("SION_KEYVALUE_MODE"), *collsize = getenv("SION_COLLSIZE");
    bool mode_decides = false;
    for (struct word word; next_word(&text, &word);)
        mode_decides |= is(&word, "keyval");
    mode->keyval |= !mode_decides && keyval && strstr(keyval, "inline");

    if (mode->buddy && !mode->packed) {
        mode->packed = true;
        mode->collsize = INT_MAX;
    }
    if (collsize) {
        mode->collsize = lenient_number(collsize);
        mode->packed = mode->collsize != 0;
    } else {
        mode->collnum = lenient_number(getenv("SION_COLLNUM"));
        mode->packed |= mode->collnum > 0;
    }
    mode->hints = lenient_number(getenv("SION_HINTS")) == 1;
    mode->turn_width = lenient_number(getenv("SION_SERBLOCKSIZE"));
}

/* Clears what has no effect on this kind of open. */
static void simplify(struct mode *mode, enum kind kind)
{
    mode->reads = !mode->writes;
    mode->msa &= kind == PARALLEL;
    mode->packed &= kind == PARALLEL && mode->writes;
    mode->merge &= mode->packed;
    mode->hints &= kind == PARALLEL && mode->writes;
    if (!mode->packed)
        mode->collsize = mode->collnum = 0;
    if (kind != PARALLEL)
        mode->buddy = 0;
    mode->nodefiles &= mode->writes || mode->buddy;
    if (mode->reads)
        mode->keyval = mode->big_endian = mode->sync = mode->atomic = false;
}

int mode_parse(struct mode *mode, const char *text, enum kind kind)
{
    *mode = (struct mode){.big_endian = HOST_IS_BIG_ENDIAN};
    if (!text)
        return refuse("the mode is NULL");
    struct word word;
    for (const char *rest = text; next_word(&rest, &word);) {
        int err = apply(mode, &word);
        if (err)
            return err;
    }
    if (!mode->reads && !mode->writes && (kind == PARALLEL || kind == MAPPED))
        return refuse("the mode \"%.100s\" says neither to read nor to write", text);
    if (mode->writes && kind == ONE_RANK)
        return refuse("sion_open_rank cannot write");
    read_environment(mode, text);
    simplify(mode, kind);
    return 0;
}

int64_t mode_signature(const struct mode *mode)
{
    const int common[] = {mode->writes,  mode->keyval, mode->big_endian, (int)mode->checksums,
                          mode->packed,  mode->merge,  mode->msa,        mode->collsize,
                          mode->collnum, mode->sync,   mode->buddy};
    int steps = (mode->nodefiles ? STEP_NODES : 0) | (mode->atomic ? STEP_ATOMIC : 0) |
                (mode_restarts(mode) ? STEP_RESTART : 0);
    return (crc32c(0, common, sizeof common) + (int64_t)1) * STEP_LIMIT + steps;
}

int mode_group_size(const struct mode *mode, int tasks)
{
    if (mode->collnum > 0)
        return (int)divide_up(tasks, min64(mode->collnum, tasks));
    return mode->collsize;
}
