/* From the text of a mode to the words in force, and back. */
#include "mode/words.h"

#include <stdatomic.h>

#include "format/crc.h"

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
    return word_find(word, A_PROGRAM) == WORD_APPEND && !word_says_no(word);
}

static bool says_buddy(const struct word *word)
{
    return !word_says_no(word) || is(word->value, "0");
}

static bool any_word(const char *text, bool says(const struct word *))
{
    for (struct word word; next_word(&text, &word);)
        if (says(&word))
            return true;
    return false;
}

/* Of several words with one name, the last counts. */
static bool last_word(const char *text, const char *name, bool says(const struct word *))
{
    bool answer = false;
    for (struct word word; next_word(&text, &word);)
        answer = is(word.name, name) ? says(&word) : answer;
    return answer;
}

bool mode_writes(const char *text)
{
    return any_word(text, says_write) || any_word(text, says_append);
}

bool mode_has_buddy(const char *text)
{
    return last_word(text, "buddy", says_buddy);
}

bool mode_is_quiet(const char *text)
{
    return last_word(text, "quiet", word_says_yes);
}

static void turn(struct mode *mode, enum word_id word, bool on)
{
    mode->said[word].is_on = on;
    mode->said[word].was_turned_off = !on;
    /* These two are one choice, and the later word makes it. */
    if (on && (word == WORD_CHECKSUM || word == WORD_NOCHECKSUM))
        mode->said[word == WORD_CHECKSUM ? WORD_NOCHECKSUM : WORD_CHECKSUM].is_on = false;
}

int words_read(struct words *words, const char *text, enum speaker speaker)
{
    for (struct word word; next_word(&text, &word);) {
        enum word_id id = word_find(&word, speaker);
        if (id == WORDS && speaker == A_PROGRAM)
            continue;
        if (id == WORDS)
            return refuse("\"%.*s\" is not %s", (int)min64(word.name.length, 100), word.name.text,
                          speaker == A_SITE     ? "an option that can be set here"
                          : speaker == A_SERIES ? "a word of a series"
                                                : "a word of sion_repair");
        bool on;
        int err = word_read(id, &word, speaker, words, &on);
        if (err)
            return err;
        turn(&words->mode, id, on);
        words->mode.said[id].is_own |= speaker != A_SITE;
    }
    return 0;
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
        enum word_id id = word_find(&word, A_PROGRAM);
        bool ignored =
            id < WORDS ? mode->said[id].is_ignored : !says_read(&word) && !says_write(&word);
        if (ignored && is_first_mention(word.name))
            warn(rank, name, "the mode word \"%.*s\" %s, and is ignored",
                 (int)min64(word.name.length, 100), word.name.text,
                 id < WORDS ? "has no effect on a mapped open for writing" : "is unknown");
    }
}

static void read_variables(struct mode *mode)
{
    const char *keyval = getenv(VARIABLE("KEYVALUE_MODE")),
               *collsize = getenv(VARIABLE("COLLSIZE"));
    if (!mode->said[WORD_KEYVAL].is_own && keyval && strstr(keyval, "inline"))
        turn(mode, WORD_KEYVAL, mode->keyval = true);
    if (collsize) {
        mode->collsize = lenient_number(collsize);
        turn(mode, WORD_COLLSIZE, mode->collsize);
    } else {
        mode->collnum = lenient_number(getenv(VARIABLE("COLLNUM")));
    }
    if (collsize || mode->collnum > 0)
        turn(mode, WORD_COLLECTIVE, mode->packed = !collsize || mode->collsize);
    mode->hints = lenient_number(getenv(VARIABLE("HINTS"))) == 1;
    mode->turn_width = lenient_number(getenv(VARIABLE("SERBLOCKSIZE")));
}

static int check_direction(const char *text, enum kind kind)
{
    if (!text)
        return refuse("the mode is NULL");
    if (!mode_writes(text) && !any_word(text, says_read) && (kind == PARALLEL || kind == MAPPED))
        return refuse("the mode \"%.100s\" says neither to read nor to write", text);
    if (mode_writes(text) && (kind == ONE_RANK || kind == ANY_RANKS))
        return refuse("this open can only read, but the mode is \"%.100s\"", text);
    return 0;
}

int words_resolve(struct words *words, const char *site, const char *text,
                  struct circumstances open)
{
    struct mode *mode = &words->mode;
    bool writes = open.in_series ? open.any_size : mode_writes(text);
    *words =
        (struct words){.mode = {.reads = !writes, .writes = writes, .any_size = open.any_size}};
    mode->said[WORD_ROUTER] = (struct word_state){.is_on = open.routed, .is_own = true};
    int err = open.in_series ? 0 : check_direction(text, open.kind);
    if (!err)
        err = words_read(words, site, A_SITE);
    if (!err && open.any_size)
        err = words_read(words,
                         open.in_series ? "keyval,continuous,atomic,complete" : "keyval,continuous",
                         A_PROGRAM);
    if (!err)
        err = words_read(words, text, open.in_series ? A_SERIES : A_PROGRAM);
    if (err)
        return err;
    /* The direction was settled above, and must not turn out to be one that destroys more. */
    turn(mode, WORD_APPEND, mode->appends = any_word(text, says_append));
    read_variables(mode);
    return words_combine(words, open.kind);
}

void mode_put_words(struct buffer *text, const struct mode *mode)
{
    put_formatted(text, "%s", mode->appends ? "a" : mode->writes ? "w" : "r");
    for (enum word_id id = WORD_POSIX; id < WORD_ROUTER; id++) {
        const struct word_row *row = &word_table[id];
        const struct named_value *named = row->named;
        if (!mode->said[id].is_on)
            continue;
        int64_t value = word_get(mode, id);
        while (named->name && named->value != value)
            named++;
        put_formatted(text, ",%s", *row->names);
        if (row->type == A_PATH)
            put_formatted(text, "=%s", (const char *)mode + row->field_at);
        else if (row->type == A_NUMBER || row->type == A_SIZE)
            put_formatted(text, "=%" PRId64, value);
        else if (named->name && !row->alone)
            put_formatted(text, "=%s", named->name);
    }
    put_text(text, mode->atomic && !mode->sync ? ",sync=no" : "");
}

int mode_group_size(const struct mode *mode, int tasks)
{
    if (mode->collnum > 0)
        return (int)divide_up(tasks, min64(mode->collnum, tasks));
    return mode->collsize;
}
