/* A job's open and close, and its lists of both levels. */
#include "series/series.h"

#include <stdio.h>

#include "format/crc.h"
#include "mode/site.h"
#include "mode/syntax.h"
#include "os/thread.h"

void series_warn(const struct series *series)
{
    error_show_as_named(series->run.folder.name);
    if (series_speaks(series))
        error_warn(ROOT);
    error_forget();
}

/* The root tells what has failed on any member, unless the user has asked to hear another. */
static bool is_silent(const struct team *team)
{
    return team->rank != ROOT && !getenv(VARIABLE("ERROR_MSG_RANK"));
}

static int resolve_words(struct series *series, int err, const char *folder, const char *text)
{
    char *site, *name = NULL;
    series->quiet = mode_is_quiet(text) || mode_is_quiet(getenv(VARIABLE("OPTIONS")));
    if (!err)
        err = checkpoint_name(folder ? folder : "", 0, &name);
    err = site_words(series->team, err, name, &site);
    if (!err)
        err = words_resolve(&series->words, site, text,
                            (struct circumstances){ANY_RANKS, .in_series = true});
    series->reading = series->words.mode;
    if (!err)
        err = words_resolve(&series->words, site, text,
                            (struct circumstances){PARALLEL, .any_size = true, .in_series = true});
    series->quiet = (err ? series->quiet : series->words.mode.quiet) || is_silent(series->team);
    series->reading.quiet = series->words.mode.quiet = series->quiet;
    free(site);
    free(name);
    return err;
}

/* All members get the root's. */
static int name_job(struct series *series, int err)
{
    struct job *job = &series->job;
    struct process_name self = {0};
    struct buffer bytes = {0};
    if (!err && series->team->rank == ROOT && !(err = new_identity(&job->id, &(int64_t){0})) &&
        !(err = process_name_self(&self))) {
        const char *count = getenv("SLURM_RESTART_COUNT"), *batch = getenv("SLURM_JOB_ID");
        bool has_batch = batch && *batch;
        char launch[BATCH_ROOM];
        (void)snprintf(launch, sizeof launch, ID, series->launch.id);
        copy_as_word(job->batch, sizeof job->batch,
                     has_batch || !series->launch.id ? batch : launch);
        copy_as_word(job->host, sizeof job->host, self.host);
        job->local = has_two_levels(series) ? number_of_text(series->words.series.local) : 0;
        put(&bytes, job, sizeof *job);
        put32(&bytes, (has_batch && lenient_number(count) > 0) || series->launch.try > 1);
        put(&bytes, series->local_names.data, series->local_names.size);
    }
    if (!(err = team_spread(series->team, err, &bytes))) {
        struct reader rest = reader_of(&bytes);
        take(&rest, job, sizeof *job);
        series->is_requeued = take32(&rest);
        series->local_names.size = 0;
        put(&series->local_names, rest.next, rest.left);
    }
    buffer_free(&bytes);
    job->restart = series->words.series.restart;
    job->began = -1;
    series->run.reader = series->source.reader = job->id;
    series->run.wanted = series->source.wanted = job->restart;
    return err;
}

int series_check_shared(const struct series *series)
{
    const struct folder *folder = &series->run.folder;
    const char *word = has_two_levels(series)      ? "local"
                       : *series->words.mode.stage ? "stage"
                                                   : NULL;
    if (!word || folder->is_shared || !folder->knows_disks)
        return 0;
    return refuse(
        "with %s=DIR all nodes must share the series' folder, but they see different ones; "
        "name one on a shared file system, or say %s=no",
        word, word);
}

static int open_folder(struct series *series, int err, const char *name)
{
    const struct series_words *words = &series->words.series;
    struct run *run = &series->run;
    err = first_error(err, find_machine(series->team, &series->machine));
    if (!err)
        err = folder_name(&run->folder, series->working_folder, name);
    if (!err && parse_step_name(path_base(name), &(struct step_name){0}))
        err = refuse(
            "that is the name of a checkpoint; name the folder, and say restart=STEP or from=PATH");
    err = team_agree(series->team, err);
    /* A mistyped name must leave no folder behind if the job demands a checkpoint in it. */
    if (!err && (words->restart == NEWEST || words->restart == AFRESH || *words->from))
        err = folder_provide_all(&run->folder, series->team);
    err = run_open(run, series->team, err, series->machine, TRY_TO_PROBE);
    series->last_at_open = run->last_on_disk;
    if (err || (err = series_check_shared(series)) || !has_two_levels(series))
        return err;
    folder_share(&run->folder, series->team);
    series_init_copies(series);
    return local_open(&series->local, series->team, series->working_folder, words->local,
                      &run->folder, series->machine);
}

static int start_afresh(struct series *series)
{
    int err = series_take(series);
    return err ? err : series_leave(series, -1, -1);
}

static int open_series(struct series *series, int err, const char *folder, const char *mode)
{
    struct series_words *words = &series->words.series;
    bool same;
    series->highest = series->base = series->previous = series->newest_local = -1;
    series->highest_seen = NEVER;
    series->must_leave = true;
    err = resolve_words(series, err, folder, mode);
    if (series->local_of_rescue)
        (void)snprintf(words->local, sizeof words->local, "%s", series->local_of_rescue);
    if (!err)
        err = working_folder(&series->working_folder);
    if (!err)
        err = series_name_local(series, mode);
    /* sionrun tells of the job's end, whether the program asks or not. */
    bool asks_slurm = series->launch.id && !series->words.mode.said[WORD_WALLTIME].was_turned_off;
    if (!err)
        err = schedule_start(&series->schedule, words, asks_slurm,
                             series_speaks(series) ? folder : NULL);
    err = team_compare(series->team, err, words_signature(&series->words), &same);
    if (!err && !same)
        err = refuse("the ranks have given different words for the series; give all the same");
    if ((err = name_job(series, err)) || (err = series_open_background(series)) ||
        (err = open_folder(series, 0, folder)) || (err = series_check_words(series)))
        return err;
    series->is_requeued &= (words->restart >= 0 || words->restart == AFRESH) &&
                           record_has_acted(&series->run.record, &series->job);
    if (series->is_requeued)
        words->restart = NEWEST;
    if (words->restart == AFRESH && (err = start_afresh(series)))
        series_give_up(series, FAILED);
    return err;
}

int series_open(struct series *series, int err, const char *folder, const char *mode)
{
    series->progress.from = series->progress.newest = -1;
    if (series->team->rank == ROOT)
        launch_find(&series->launch, folder);
    launch_tell(&series->launch);
    err = open_series(series, err, folder, mode);
    launch_tell_result(&series->launch, err);
    return err;
}

static int list_as_reader(struct series *series)
{
    struct run *run = &series->run;
    struct folder *local = has_two_levels(series) ? &series->local.folder : NULL;
    bool is_afresh = series->words.series.restart == AFRESH;
    int err = run_read(run, series->team, 0);
    if (!err && run->is_mixed && !is_afresh)
        return refuse("the nodes have the folders of different runs under this name; remove those "
                      "of the other run, or to start afresh say restart=no");
    if (!err && run->is_damaged && !series->is_listed && series_speaks(series))
        warn(ROOT, run->folder.name,
             "the record " RECORD " is damaged, so the checkpoint that was written last counts");
    if (!err && local)
        err = local_list(&series->local, series->team, 0, series->working_folder, run);
    /* What is about to be left need not be read. */
    return is_afresh ? folder_list(&run->folder, series->team, err, run->record.aside)
                     : run_list(run, series->team, err, local);
}

static int list_as_writer(struct series *series)
{
    struct range aside = series->run.record.aside;
    series_collect_copies(series, 0);
    int err = folder_list(&series->run.folder, series->team, 0, aside);
    return has_two_levels(series) ? folder_list(&series->local.folder, series->team, err, aside)
                                  : err;
}

int series_list(struct series *series)
{
    int err = series->has_taken ? list_as_writer(series) : list_as_reader(series);
    series->is_listed = !err;
    if (err)
        return err;
    series->highest = max64(folder_highest(&series->run.folder, NEVER),
                            folder_highest(&series->local.folder, NEVER));
    series_mark_milestones(series);
    return 0;
}

/* The cause of a refusal is given by the begin that follows, which tries again. */
int series_due(struct series *series, int *due)
{
    if (series->team->rank == ROOT && !series->has_asked && !series->has_taken &&
        !series->current) {
        int64_t start = read_clock(CLOCK_MONOTONIC);
        series->has_asked = true;
        series->was_refused = series_take_alone(series);
        error_forget();
        schedule_discount(&series->schedule, read_clock(CLOCK_MONOTONIC) - start);
    }
    struct outlook outlook = {.is_urgent = (series->was_refused && !series->has_taken) ||
                                           series->lease.is_replaced};
    bool all_are_ready;
    int err = schedule_collect(&series->schedule, series->team, &all_are_ready);
    err = first_error(err, series_attend_background(series, all_are_ready, &outlook));
    return schedule_ask(&series->schedule, series->team, err, outlook, due);
}

int series_close(struct series *series, int err, enum ending ending)
{
    struct error cause = error_take(); /* the copies must end, whatever has failed */
    schedule_pause(&series->schedule);
    int failed = series_finish_background(series);
    if (failed && !err)
        cause = *error_pending();
    error_forget();
    err = first_error(err, failed);
    int unfinished =
        has_two_levels(series) ? series_finish_copies(series) : series_await_staged(series);
    if (err)
        error_restore(&cause);
    err = first_error(err, unfinished);
    if (ending == UNKNOWN_END)
        ending = series->schedule.ending ? STOPPED : CLOSED;
    series_give_up(series, err || series->has_failed ? FAILED : ending);
    launch_tell(&series->launch);
    return team_agree(series->team, first_error(err, schedule_stop(&series->schedule)));
}

int series_clear(struct series *series)
{
    lease_forget(&series->lease);
    launch_free(&series->launch);
    buffer_free(&series->local_names);
    recorder_free(&series->background.recorder);
    local_free(&series->local);
    run_free(&series->run);
    run_free(&series->source);
    buffer_free(&series->own);
    buffer_free(&series->restart.needs.tasks);
    buffer_free(&series->writing.ids);
    free(series->writing.staged);
    free(series->working_folder);
    return schedule_stop(&series->schedule);
}
