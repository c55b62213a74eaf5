/* One row for each word, and reading a word's value by its row. doc/api.md and doc/series.md say
 * what the words mean. */
#include "mode/words.h"

#include <stdio.h>

#define FIELD(field) offsetof(struct words, field), sizeof(((struct words *)0)->field)
#define SWITCH(field) A_SWITCH, FIELD(field)
#define OF_A_SERIES WRITER, 0, .speakers = A_SERIES
#define PARALLEL_OPEN (PARALLEL_WRITER | PARALLEL_READER)

/* A site's words go to every open, so none that would make a reader demand something reaches it. */
/* clang-format off */
const struct word_row word_table[WORDS] = {
    [WORD_APPEND] = {{"append", "a", "ab", "ba"}, SWITCH(mode.appends), WRITER, 0, true,
                     A_PROGRAM, .alone = 1},
    [WORD_POSIX] = {{"posix", "ansi"}, SWITCH(mode.posix), EVERY_OPEN, EVERY_OPEN,
                    .alone = 1, .is_lenient = true},
    [WORD_KEYVAL] = {{"keyval"}, SWITCH(mode.keyval), WRITER, WRITER, true, .alone = 1,
                     .named = {{"inline", 1}, {"default", 1}}, .is_lenient = true, .takes = "inline"},
    [WORD_ENDIANNESS] = {{"endianness"}, A_CHOICE, FIELD(mode.big_endian), WRITER, WRITER, true,
                         .named = {{"big", 1}, {"little", 0}}, .otherwise = HOST_IS_BIG_ENDIAN,
                         .is_lenient = true, .takes = "big or little"},
    [WORD_CONTINUOUS] = {{"continuous"}, SWITCH(mode.continuous), WRITER, WRITER, .alone = 1},
    [WORD_CHECKSUM] = {{"checksum"}, SWITCH(mode.checksum), EVERY_OPEN, WRITER, true, .alone = 1},
    [WORD_NOCHECKSUM] = {{"nochecksum"}, SWITCH(mode.nochecksum), EVERY_OPEN, EVERY_OPEN, true,
                         .alone = 1},
    [WORD_SYNC] = {{"sync"}, SWITCH(mode.sync), WRITER, WRITER, true, .alone = 1},
    [WORD_ATOMIC] = {{"atomic"}, SWITCH(mode.atomic), WRITER, WRITER, .alone = 1},
    [WORD_COMPLETE] = {{"complete"}, SWITCH(mode.complete), WRITER, WRITER, true, .alone = 1},
    [WORD_OVERLAPS] = {{"overlaps"}, A_CHOICE, FIELD(mode.any_overlaps), WRITER, WRITER, true,
                       .named = {{"any", 1}}, .takes = "any"},
    [WORD_QUIET] = {{"quiet"}, SWITCH(mode.quiet), EVERY_OPEN, EVERY_OPEN, .alone = 1},
    [WORD_LIVE] = {{"live"}, SWITCH(mode.live), EVERY_OPEN, 0, true, A_PROGRAM | A_SITE, .alone = 1},
    [WORD_STATS] = {{"stats"}, SWITCH(mode.stats), EVERY_OPEN, EVERY_OPEN, true, .alone = 1},
    [WORD_FILES] = {{"files"}, A_NUMBER, FIELD(mode.files), WRITER, ANY_SIZE_WRITER,
                    .least = 1, .most = INT_MAX},
    [WORD_NODEFILES] = {{"nodefiles"}, SWITCH(mode.nodefiles), WRITER, WRITER, true, .alone = 1},
    [WORD_BUDDY] = {{"buddy"}, A_NUMBER, FIELD(mode.buddy), EVERY_OPEN & ~MAPPED_WRITER,
                    PARALLEL_OPEN, true, .least = 1, .most = INT_MAX, .alone = 1},
    [WORD_PARITY] = {{"parity"}, A_NUMBER, FIELD(mode.parity), EVERY_OPEN, PARALLEL_OPEN, true,
                     .least = 1, .most = MAX_GROUP - 1, .alone = 1},
    [WORD_GROUP] = {{"group"}, A_NUMBER, FIELD(mode.group), EVERY_OPEN, PARALLEL_OPEN, true,
                    .least = 1, .most = MAX_GROUP, .otherwise = DEFAULT_GROUP},
    /* Without a codec it is SIONlib's word, which has no effect. */
    [WORD_COMPRESS] = {{"compress"}, SWITCH(mode.codec), WRITER, WRITER,
                       .named = {{"lz4", LZ4}, {"zstd", ZSTD}}, .takes = "lz4 or zstd"},
    [WORD_STRIPES] = {{"stripes"}, A_NUMBER, FIELD(mode.striping.count), WRITER, WRITER,
                      .least = 1, .most = MAX_STRIPES},
    [WORD_STRIPESIZE] = {{"stripesize"}, A_SIZE, FIELD(mode.striping.size), WRITER, WRITER,
                         .least = 1, .most = UINT32_MAX, .multiple_of = STRIPE_UNIT,
                         .takes = "a size that is a multiple of 64K below 4G"},
    [WORD_ASYNC] = {{"async"}, A_SIZE, FIELD(mode.async), WRITER, WRITER, .least = 4 * KiB,
                    .most = MiB * MiB, .alone = 64 * MiB,
                    .takes = "a size such as 64M, of at least 4K and at most 1024G"},
    [WORD_STAGE] = {{"stage"}, A_PATH, FIELD(mode.stage), EVERY_OPEN, EVERY_OPEN,
                    .speakers = A_PROGRAM | A_SITE | A_SERIES | A_REPAIR},
    [WORD_KEEPSTAGED] = {{"keepstaged"}, SWITCH(mode.keep_staged), WRITER, WRITER, .alone = 1},
    [WORD_COLLECTIVE] = {{"collective"}, SWITCH(mode.packed), PARALLEL_WRITER, PARALLEL_WRITER, true,
                         .alone = 1, .is_lenient = true},
    [WORD_COLLSIZE] = {{"collsize"}, A_NUMBER, FIELD(mode.collsize), PARALLEL_WRITER, PARALLEL_WRITER,
                       true, .least = 1, .most = INT_MAX, .named = {{"-1", -1}}, .is_lenient = true},
    [WORD_MERGE] = {{"cmerge", "collectivemerge"}, SWITCH(mode.merge), PARALLEL_WRITER,
                    PARALLEL_WRITER, true, .alone = 1, .is_lenient = true},
    [WORD_MSA] = {{"collmsa"}, SWITCH(mode.msa), PARALLEL_OPEN, PARALLEL_OPEN, true,
                  .alone = 1, .is_lenient = true},
    [WORD_BUFFERED] = {{"buffered"}, .alone = 1, .is_lenient = true},
    [WORD_SIONFWD] = {{"sionfwd"}, A_CHOICE, .takes = "only no, as I/O forwarding is not provided"},
    [WORD_ROUTER] = {{"a router"}, .reach = EVERY_OPEN, .speakers = NOBODY_SAYS},

    [WORD_KEEP] = {{"keep"}, A_NUMBER, FIELD(series.keep), OF_A_SERIES, .must_agree = true,
                   .least = 1, .most = INT64_MAX, .named = {{"all", INT64_MAX}}, .otherwise = 2,
                   .stays_on = true, .takes = "a number from 1 up, or all"},
    [WORD_MILESTONE] = {{"milestone"}, A_NUMBER, FIELD(series.milestone), OF_A_SERIES,
                        .must_agree = true, .least = 1, .most = INT64_MAX},
    [WORD_EVERY] = {{"every"}, A_DURATION, FIELD(series.every), OF_A_SERIES, .must_agree = true,
                    .otherwise = NEVER},
    [WORD_STEPS] = {{"steps"}, A_NUMBER, FIELD(series.steps), OF_A_SERIES, .must_agree = true,
                    .least = 1, .most = INT64_MAX},
    [WORD_WALLTIME] = {{"walltime"}, A_DURATION, FIELD(series.walltime), OF_A_SERIES,
                       .must_agree = true, .alone = ASK_SLURM, .otherwise = NEVER},
    [WORD_SIGNAL] = {{"signal"}, A_SIGNAL, FIELD(series.signals), OF_A_SERIES, .must_agree = true,
                     .takes = SIGNAL_NAMES},
    [WORD_SAVESIGNAL] = {{"savesignal"}, A_SIGNAL, FIELD(series.save_signals), OF_A_SERIES,
                         .must_agree = true, .takes = SIGNAL_NAMES},
    [WORD_RESTART] = {{"restart"}, A_NUMBER, FIELD(series.restart), OF_A_SERIES, .must_agree = true,
                      .most = INT64_MAX, .named = {{"no", AFRESH}, {"off", AFRESH}, {"false", AFRESH}},
                      .alone = NEWEST_OR_FAIL, .otherwise = NEWEST, .stays_on = true,
                      .takes = "a step, yes or no"},
    [WORD_FROM] = {{"from"}, A_PATH, FIELD(series.from), OF_A_SERIES, .must_agree = true},
    [WORD_LEASE] = {{"lease"}, A_DURATION, FIELD(series.lease), OF_A_SERIES, .must_agree = true,
                    .least = SECOND / 100, .stays_on = true, .takes = "at least 10ms"},
    [WORD_LOCAL] = {{"local"}, A_PATH, FIELD(series.local), OF_A_SERIES, .must_agree = true},
    [WORD_DRAIN] = {{"drain"}, A_NUMBER, FIELD(series.drain), OF_A_SERIES, .must_agree = true,
                    .least = 1, .most = INT64_MAX, .otherwise = 1},
    [WORD_BACKGROUND] = {{"background"}, A_SIZE, FIELD(series.background), OF_A_SERIES,
                         .must_agree = true, .least = 4 * KiB, .most = MiB * MiB * MiB, .alone = NEVER,
                         .takes = "a size such as 2G, of at least 4K"},

    [WORD_DRYRUN] = {{"dryrun"}, SWITCH(repair.dry_run), .speakers = A_REPAIR, .alone = 1},
    [WORD_FORCE] = {{"force"}, SWITCH(repair.force), .speakers = A_REPAIR, .alone = 1},
};
/* clang-format on */

enum word_id word_find(const struct word *word, enum speaker speaker)
{
    for (enum word_id id = 0; id < WORDS; id++) {
        const struct word_row *row = &word_table[id];
        for (int i = 0; i < 4 && row->names[i]; i++)
            if (is(word->name, row->names[i]))
                return (row->speakers ? row->speakers : ~A_REPAIR) & speaker ? id : WORDS;
    }
    return WORDS;
}

int64_t word_get(const void *words, enum word_id id)
{
    const struct word_row *row = &word_table[id];
    const void *field = (const char *)words + row->field_at;
    return row->field_size == sizeof(int64_t) ? *(const int64_t *)field
           : row->field_size == sizeof(int)   ? *(const int *)field
                                              : row->field_size && *(const char *)field;
}

void word_set(struct words *words, enum word_id id, int64_t value)
{
    const struct word_row *row = &word_table[id];
    void *field = (char *)words + row->field_at;
    if (row->field_size == sizeof(int64_t))
        *(int64_t *)field = value;
    else if (row->field_size == sizeof(int))
        *(int *)field = (int)value;
    else if (row->field_size && (row->type != A_PATH || !value))
        *(bool *)field = value;
}

static int refuse_by_row(const struct word_row *row, const struct word *word)
{
    char range[64];
    (void)snprintf(range, sizeof range, "a number from 1 to %" PRId64, row->most);
    return refuse_value(word, row->takes              ? row->takes
                              : row->type == A_SWITCH ? "yes or no"
                              : row->most < INT_MAX   ? range
                                                      : "a number from 1 up");
}

static bool is_in_range(const struct word_row *row, int64_t value)
{
    return value >= row->least && value <= row->most &&
           (!row->multiple_of || value % row->multiple_of == 0);
}

/* An empty value, as in walltime=$UNSET, turns off a word of an open. To a series it is a mistake,
 * as it could cost the run its checkpoints. */
static bool turns_off(const struct word_row *row, const struct word *word)
{
    return word_says_no(word) && !row->stays_on &&
           (word->value.length || row->speakers != A_SERIES);
}

/* Sets *value, or a path's field. */
static int read_value(const struct word_row *row, const struct word *word, char *field,
                      int64_t *value)
{
    for (const struct named_value *it = row->named; it->name; it++)
        if (is(word->value, it->name)) {
            *value = it->value;
            return 0;
        }
    *value = row->type == A_SIZE ? size_in(word->value) : number_in(word->value);
    if ((row->type == A_NUMBER || row->type == A_SIZE) && is_in_range(row, *value))
        return 0;
    /* But walltime=1 is a duration that lacks its unit. */
    if (word_says_yes(word) && (row->alone || row->type == A_SWITCH) &&
        (row->type != A_DURATION || *value < 0)) {
        *value = row->alone;
        return 0;
    }
    if (row->type == A_PATH) {
        *value = true;
        return word_as_path(word, field);
    }
    if (row->type == A_SIGNAL && signal_in(word->value) > 0) {
        *value = *(int64_t *)(void *)field | (int64_t)1 << signal_in(word->value);
        return 0;
    }
    if (row->type != A_DURATION)
        return refuse_by_row(row, word);
    int err = word_as_duration(word, value);
    return err || *value >= row->least ? err : refuse_by_row(row, word);
}

int word_read(enum word_id id, const struct word *word, enum speaker speaker, struct words *words,
              bool *on)
{
    const struct word_row *row = &word_table[id];
    bool is_one_copy = id == WORD_BUDDY && speaker == A_PROGRAM && is(word->value, "0");
    int64_t value = is_one_copy; /* as in SIONlib */
    *on = is_one_copy || !turns_off(row, word);
    int err =
        *on && !is_one_copy ? read_value(row, word, (char *)words + row->field_at, &value) : 0;
    if (err && (!row->is_lenient || speaker != A_PROGRAM))
        return err;
    if (err) {
        error_forget();
        value = row->type == A_NUMBER ? lenient_number(word->value.text) : !row->named->name;
    }
    if (is(word->name, "ansi"))
        value = !value;
    if (row->type == A_SWITCH)
        *on = value;
    word_set(words, id, value);
    return 0;
}
