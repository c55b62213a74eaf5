/* Copying what a dead job has left on the nodes' disks. The rescue is a job like any other, which
 * restores without reading: its close copies the checkpoint, and the milestones. */
#include "series/series.h"

#include "mode/syntax.h"

/* The value of the mode's last word `local`, if it is a path with variables. */
static struct slice local_with_variables(const char *mode)
{
    struct slice value = {"", 0};
    for (struct word word; next_word(&mode, &word);)
        if (is(word.name, "local") && word.value.text)
            value = word.value;
    return memchr(value.text, '$', value.length) ? value : (struct slice){"", 0};
}

int series_name_local(struct series *series, const char *mode)
{
    const char *given = series->words.series.local;
    struct slice word = *given == '/' ? local_with_variables(mode) : (struct slice){"", 0};
    char *path = NULL;
    if (!has_two_levels(series))
        return 0;
    int err = path_anchor(series->working_folder, given, &path);
    if (!err) {
        put_text(&series->local_names, path);
        put_formatted(&series->local_names, "%.*s", word.length, word.text);
        put_text(&series->local_names, "");
    }
    free(path);
    return err ? err : buffer_status(&series->local_names);
}

/* The words of a rescue. A path cannot always be written as a word, so it stands beside them. */
struct rescue_words {
    char *mode, *path; /* the second is NULL if the mode has the path */
};

/* Where the word's variables are not set here, the job's own program has set them. */
static int choose_words(const struct record *record, struct rescue_words *it)
{
    struct reader names = reader_of(&record->local_names);
    const char *path = names.left ? take_text(&names) : "",
               *word = names.left ? take_text(&names) : "";
    struct words words = {0};
    if (!*path || strlen(path) >= PATH_MAX)
        return fail(ENOENT, "there is no record of a job that had the word local");
    int err = print_new(&it->mode, "keep=all,local=%s", word);
    if (err || (*word && !strchr(word, ',') && !words_read(&words, it->mode, A_SERIES)))
        return err;
    error_forget();
    free(it->mode);
    err = print_new(&it->mode, "keep=all,local=.");
    return err ? err : print_new(&it->path, "%s", path);
}

static int find_words(const char *name, struct rescue_words *words)
{
    struct folder folder = {0};
    struct record record = NO_RECORD;
    int err = folder_name(&folder, "", name);
    if (!err && !(err = record_load(&record, &folder)))
        err = choose_words(&record, words);
    record_free(&record);
    folder_free(&folder);
    return err;
}

/* Takes the newest checkpoint below a step that can be opened. */
static int restore_below(struct series *series, int64_t limit)
{
    for (;;) {
        int err = series_restart(series);
        if (err || !series->current)
            return err;
        bool is_wanted = series->restart.step < limit;
        if (!series_end_restore(series, is_wanted ? 0 : fail(E_REJECTED, "it could not be copied")))
            return 0;
        error_forget();
    }
}

/* Sets *step to the one that it has tried, or to -1. */
static int rescue_below(struct team *team, const char *folder, const struct rescue_words *words,
                        int64_t *step)
{
    struct series series = {.team = team, .local_of_rescue = words->path};
    int64_t limit = *step;
    *step = -1;
    int err = series_open(&series, 0, folder, words->mode);
    if (!err) {
        err = restore_below(&series, limit);
        *step = series.base;
        err = series_close(&series, err, STOPPED);
    }
    return first_error(err, series_clear(&series));
}

int series_rescue(struct team *team, const char *folder, int64_t *step)
{
    struct rescue_words words = {0};
    int err = team_agree(team, find_words(folder, &words));
    *step = NEVER;
    /* Only the copy reads the data, and so finds damage. */
    while (!err && (err = rescue_below(team, folder, &words, step)) && *step >= 0) {
        if (team->rank == ROOT)
            error_warn(ROOT);
        error_forget();
        err = 0;
    }
    free(words.mode);
    free(words.path);
    return err;
}
