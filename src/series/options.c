/* The meaning of a series' own words. The others are checked, and kept for its opens. */
#include "series/options.h"

#include <signal.h>

#include "format/crc.h"
#include "mode/mode.h"
#include "mode/words.h"

/* Negative if the text is not a whole number from 0 up. */
static int64_t number_in(struct slice text)
{
    int64_t number = text.length ? 0 : -1;
    for (int i = 0; number >= 0 && i < text.length; i++) {
        int digit = text.text[i] - '0';
        number =
            digit < 0 || digit > 9 || number > (INT64_MAX - digit) / 10 ? -1 : 10 * number + digit;
    }
    return number;
}

static int take_keep(struct options *options, const struct word *word)
{
    options->keep = is(word->value, "all") ? INT64_MAX : number_in(word->value);
    return options->keep > 0 ? 0 : refuse_value(word, "a number from 1 up, or all");
}

static int take_milestone(struct options *options, const struct word *word)
{
    options->milestone = number_in(word->value);
    return options->milestone > 0 ? 0 : refuse_value(word, "a number of steps from 1 up");
}

static int take_every(struct options *options, const struct word *word)
{
    return word_as_duration(word, &options->every);
}

static int take_walltime(struct options *options, const struct word *word)
{
    options->walltime = options->job_end = NEVER;
    if (word->value.text)
        return word_as_duration(word, &options->walltime);
    const char *text = getenv("SLURM_JOB_END_TIME");
    if (!text)
        return refuse("walltime needs a duration, as SLURM_JOB_END_TIME is not set");
    int64_t end = number_in(trimmed((struct slice){text, (int)strnlen(text, 100)}));
    if (end <= 0)
        return refuse("SLURM_JOB_END_TIME is \"%.100s\", not the seconds since 1970", text);
    options->job_end = min64(end, NEVER / SECOND - 1) * SECOND;
    return 0;
}

static int take_signal(struct options *options, const struct word *word)
{
    static const struct {
        const char *name;
        int number;
    } signals[] = {{"USR1", SIGUSR1}, {"USR2", SIGUSR2}, {"TERM", SIGTERM}, {"INT", SIGINT},
                   {"HUP", SIGHUP},   {"QUIT", SIGQUIT}, {"ALRM", SIGALRM}, {"XCPU", SIGXCPU},
                   {"URG", SIGURG},   {"CONT", SIGCONT}};
    struct slice name = word->value;
    if (name.length > 3 && is((struct slice){name.text, 3}, "SIG"))
        name = (struct slice){name.text + 3, name.length - 3};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        if (is(name, signals[i].name) || number_in(word->value) == signals[i].number) {
            options->signals |= (uint64_t)1 << signals[i].number;
            return 0;
        }
    return refuse_value(word, "USR1, USR2, TERM, INT, HUP, QUIT, ALRM, XCPU, URG or CONT");
}

static int take_restart(struct options *options, const struct word *word)
{
    options->restart_step = number_in(word->value);
    options->restart = options->restart_step >= 0 ? FROM_STEP
                       : word_says_yes(word)      ? FROM_NEWEST
                                                  : AFRESH;
    /* An empty value, as in restart=$UNSET, must not give up the checkpoints. */
    bool understood = options->restart != AFRESH || (word->value.length && word_says_no(word));
    return understood ? 0 : refuse_value(word, "a step, or no");
}

static int take_local(struct options *options, const struct word *word)
{
    *options->local = 0;
    return word->value.length && word_says_no(word) ? 0 : word_as_path(word, options->local);
}

static int take_drain(struct options *options, const struct word *word)
{
    options->drain = number_in(word->value);
    return options->drain > 0 ? 0 : refuse_value(word, "a number from 1 up");
}

/* Words that exclude each other are refused now, and not hours later at the first checkpoint. */
static int check_combination(struct options *options)
{
    struct mode mode;
    int err = mode_parse(&mode, NULL, options->write_mode,
                         (struct circumstances){PARALLEL, .any_size = true});
    if (!err && *options->local && *mode.stage)
        err = refuse("local does not combine with stage");
    if (!err && !*options->local && options->drain)
        err = refuse("drain needs local");
    options->striping = mode.striping;
    return err;
}

static const struct {
    const char *name;
    int (*take)(struct options *options, const struct word *word);
} meanings[] = {{"keep", take_keep},     {"milestone", take_milestone},
                {"every", take_every},   {"walltime", take_walltime},
                {"signal", take_signal}, {"restart", take_restart},
                {"local", take_local},   {"drain", take_drain}};

static int take_word(struct options *options, const struct word *word, struct buffer *others)
{
    struct slice name = word->name, value = word->value;
    for (size_t i = 0; i < sizeof meanings / sizeof *meanings; i++)
        if (is(name, meanings[i].name))
            return meanings[i].take(options, word);
    if (!mode_knows(word) || is(name, "live"))
        return refuse("\"%.*s\" is not a word of a series", (int)min64(name.length, 100),
                      name.text);
    put_formatted(others, ",%.*s%s%.*s", name.length, name.text, value.text ? "=" : "",
                  value.length, value.text ? value.text : "");
    return 0;
}

int options_parse(struct options *options, const char *text)
{
    struct buffer others = {0};
    int err = 0;
    *options = (struct options){.keep = 2, .every = NEVER, .walltime = NEVER, .job_end = NEVER};
    for (struct word word; !err && next_word(&text, &word);)
        err = take_word(options, &word, &others);
    put_text(&others, "");
    if (!err && !(err = buffer_status(&others)))
        err = mode_check_site(others.data);
    if (!err && (print_new(&options->write_mode, "w,atomic,complete%s", others.data) ||
                 print_new(&options->read_mode, "r%s", others.data) ||
                 print_new(&options->recover_mode, "r,buddy%s", others.data)))
        err = -ENOMEM;
    buffer_free(&others);
    return err ? err : check_combination(options);
}

bool options_are_quiet(const char *text)
{
    const char *sources[] = {getenv("SION_OPTIONS"), text};
    bool quiet = false;
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++)
        for (struct word word; next_word(&sources[i], &word);)
            quiet = is(word.name, "quiet") ? word_says_yes(&word) : quiet;
    return quiet;
}

void options_free(struct options *options)
{
    free(options->write_mode);
    free(options->read_mode);
    free(options->recover_mode);
}

int64_t options_signature(const struct options *options)
{
    const int64_t common[] = {
        options->keep,     options->milestone,        options->every,
        options->walltime, options->job_end == NEVER, (int64_t)options->signals,
        options->restart,  options->restart_step,     !*options->local,
        options->drain};
    return number_of_bytes(common, sizeof common);
}
