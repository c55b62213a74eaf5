/* The meaning of mode words. A program's own mode is read as leniently as SIONlib reads it. */
#include "container/mode.h"

#include "base/buffer.h"
#include "container/words.h"
#include "format/crc.h"

#define DEFAULT_ASYNC (64 * MiB)
#define UNKNOWN_WORD 1

static bool says_append(struct slice name)
{
    return is(name, "a") || is(name, "ab") || is(name, "ba");
}

static bool says_write(struct slice name)
{
    return is(name, "w") || is(name, "wb") || is(name, "bw");
}

static bool says_read(struct slice name)
{
    return is(name, "r") || is(name, "rb") || is(name, "br");
}

static bool says_buddy(struct slice name)
{
    return is(name, "buddy");
}

static bool says_keyval(struct slice name)
{
    return is(name, "keyval");
}

static bool any_word(const char *text, bool says(struct slice))
{
    for (struct word word; next_word(&text, &word);)
        if (says(word.name))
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

/* What is not a number is 0. */
static int lenient_number(const char *text)
{
    return text ? (int)max64(-1, min64(strtoll(text, NULL, 10), INT_MAX)) : 0;
}

static int apply_sionlib_setting(struct mode *mode, const struct word *word, bool strict)
{
    struct slice value = word->value;
    if (says_keyval(word->name)) {
        bool known = !value.text || is(value, "inline") || is(value, "default");
        mode->keyval |= known;
        return known || !strict ? 0 : refuse_value(word, "inline");
    }
    if (is(word->name, "endianness")) {
        mode->big_endian = is(value, "big");
        return mode->big_endian || is(value, "little") || !strict
                   ? 0
                   : refuse_value(word, "big or little");
    }
    if (is(word->name, "collsize")) {
        mode->collsize = lenient_number(value.text);
        return strict && !is(value, "-1") ? word_as_count(word, &mode->collsize) : 0;
    }
    return UNKNOWN_WORD;
}

static int apply_sionlib_switch(struct mode *mode, const struct word *word, bool strict)
{
    struct slice name = word->name;
    bool on = true, unused;
    bool *flag = is(name, "ansi") || is(name, "posix")               ? &mode->posix
                 : is(name, "collective")                            ? &mode->packed
                 : is(name, "collectivemerge") || is(name, "cmerge") ? &mode->merge
                 : is(name, "collmsa")                               ? &mode->msa
                 : is(name, "buffered") || is(name, "compress")      ? &unused
                                                                     : NULL;
    if (!flag)
        return UNKNOWN_WORD;
    int err = strict ? word_as_switch(word, &on) : 0;
    *flag = on != is(name, "ansi");
    return err;
}

static int apply_checksums(struct mode *mode, const struct word *word, enum checksums checksums)
{
    bool on;
    int err = word_as_switch(word, &on);
    mode->checksums = on ? checksums : CHECKSUMS_USUAL;
    return err;
}

static int apply_sync(struct mode *mode, const struct word *word)
{
    int err = word_as_switch(word, &mode->sync);
    mode->declines_sync = !mode->sync;
    return err;
}

static bool says_no(const struct word *word)
{
    return is(word->value, "no") || is(word->value, "off") || is(word->value, "false");
}

static bool says_yes(const struct word *word)
{
    return !word->value.text || is(word->value, "yes") || is(word->value, "on") ||
           is(word->value, "true");
}

static int apply_buddy(struct mode *mode, const struct word *word)
{
    int copies = 1;
    int err = says_yes(word) || says_no(word) ? 0 : word_as_count(word, &copies);
    mode->buddy = says_no(word) ? 0 : (int)max64(copies, 1);
    return err;
}

static int apply_async(struct mode *mode, const struct word *word)
{
    mode->async = says_yes(word) ? DEFAULT_ASYNC : 0;
    mode->declines_async = says_no(word) || is(word->value, "0");
    if (says_yes(word) || mode->declines_async)
        return 0;
    int err = word_as_size(word, &mode->async);
    return err || mode->async >= 4 * KiB ? err : refuse_value(word, "at least 4K");
}

static int apply_own_word(struct mode *mode, const struct word *word)
{
    struct slice name = word->name;
    bool *flag = is(name, "continuous") ? &mode->continuous

                 : is(name, "atomic")     ? &mode->atomic
                 : is(name, "nodefiles")  ? &mode->nodefiles
                 : is(name, "keepstaged") ? &mode->keep_staged
                                          : NULL;
    if (flag)
        return word_as_switch(word, flag);
    if (is(name, "sync"))
        return apply_sync(mode, word);
    if (is(name, "checksum") || is(name, "nochecksum"))
        return apply_checksums(mode, word, is(name, "checksum") ? CHECKSUMS_ALL : CHECKSUMS_NONE);
    if (says_buddy(name))
        return apply_buddy(mode, word);
    if (is(name, "async"))
        return apply_async(mode, word);
    if (!is(name, "stage"))
        return UNKNOWN_WORD;
    *mode->stage = 0;
    return says_no(word) ? 0 : word_as_path(word, mode->stage);
}

static int apply_word(struct mode *mode, const struct word *word, bool strict)
{
    if (is(word->name, "sionfwd"))
        return refuse("I/O forwarding (sionfwd) is not provided");
    int err = apply_own_word(mode, word);
    if (err == UNKNOWN_WORD)
        err = apply_sionlib_switch(mode, word, strict);
    if (err == UNKNOWN_WORD)
        err = apply_sionlib_setting(mode, word, strict);
    if (err != UNKNOWN_WORD)
        return err;
    if (!strict || (!word->name.length && !word->value.text))
        return 0;
    return refuse("\"%.*s\" is not an option that can be set here",
                  (int)min64(word->name.length, 100), word->name.text);
}

static int apply(struct mode *mode, const char *text, bool strict)
{
    int err = 0;
    for (struct word word; !err && next_word(&text, &word);) {
        if (strict)
            word = (struct word){trimmed(word.name), trimmed(word.value)};
        err = apply_word(mode, &word, strict);
    }
    return err;
}

int mode_check_site(const char *site)
{
    return apply(&(struct mode){0}, site, true);
}

/* Of two words that exclude each other, the site's gives way to the program's. */
static void yield_to_program(struct mode *mode, const struct mode *own)
{
    if (mode->appends) {
        mode->sync |= mode->atomic && !mode->declines_sync;
        mode->atomic = mode->merge = false;
    }
    if (mode->appends || *own->stage)
        mode->buddy = 0;
    if (mode->appends || own->buddy)
        *mode->stage = 0;
}

static void read_variables(struct mode *mode, const char *text)
{
    const char *keyval = getenv("SION_KEYVALUE_MODE"), *collsize = getenv("SION_COLLSIZE");
    mode->keyval |= !any_word(text, says_keyval) && keyval && strstr(keyval, "inline");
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

/* Clears what has no effect on this kind of open, and sets what other words imply. */
static void simplify(struct mode *mode, enum kind kind)
{
    if (kind != PARALLEL) {
        mode->msa = mode->packed = mode->hints = false;
        mode->buddy = 0;
    }
    if (mode->reads) {
        mode->keyval = mode->big_endian = mode->sync = mode->atomic = false;
        mode->packed = mode->hints = false;
        mode->nodefiles &= mode->buddy > 0;
        mode->async = 0;
    }
    if (!mode->packed) {
        mode->merge = false;
        mode->collsize = mode->collnum = 0;
    }
    mode->sync |= mode->atomic && !mode->declines_sync;
    mode->atomic |= mode_stages(mode);
    if (mode_stages(mode) && !mode->async && !mode->declines_async)
        mode->async = DEFAULT_ASYNC;
}

static int check_combination(const struct mode *mode)
{
    if (mode->appends && (mode->atomic || mode->buddy || mode->merge))
        return refuse("appending does not combine with atomic, stage, buddy or merging");
    return mode_stages(mode) && mode->buddy ? refuse("stage does not combine with buddy") : 0;
}

int mode_parse(struct mode *mode, const char *site, const char *text, enum kind kind)
{
    struct mode own = {0};
    *mode = (struct mode){.big_endian = HOST_IS_BIG_ENDIAN};
    if (!text)
        return refuse("the mode is NULL");
    if (!mode_writes(text) && !any_word(text, says_read) && (kind == PARALLEL || kind == MAPPED))
        return refuse("the mode \"%.100s\" says neither to read nor to write", text);
    if (mode_writes(text) && (kind == ONE_RANK || kind == EVERYONE))
        return refuse("this open can only read, but the mode is \"%.100s\"", text);
    mode->writes = mode_writes(text);
    mode->reads = !mode->writes;
    mode->appends = any_word(text, says_append); /* before `w`, as it destroys nothing */

    int err = apply(mode, site, true);
    if (!err)
        err = apply(&own, text, false);
    if (err)
        return err;
    yield_to_program(mode, &own);
    err = apply(mode, text, false);
    read_variables(mode, text);
    simplify(mode, kind);
    return err ? err : check_combination(mode);
}

int64_t mode_signature(const struct mode *mode)
{
    const int common[] = {mode->writes,  mode->keyval, mode->big_endian, (int)mode->checksums,
                          mode->packed,  mode->merge,  mode->msa,        mode->collsize,
                          mode->collnum, mode->sync,   mode->buddy};
    int steps = (mode->nodefiles ? STEP_NODES : 0) | (mode->atomic ? STEP_ATOMIC : 0) |
                (mode_restarts(mode) ? STEP_RESTART : 0) | (mode->appends ? STEP_APPEND : 0) |
                (mode_stages(mode) ? STEP_STAGE : 0);
    return (crc32c(0, common, sizeof common) + (int64_t)1) * STEP_LIMIT + steps;
}

int mode_group_size(const struct mode *mode, int tasks)
{
    if (mode->collnum > 0)
        return (int)divide_up(tasks, min64(mode->collnum, tasks));
    return mode->collsize;
}
