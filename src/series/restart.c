/* Restarting: offering the checkpoints from the highest step down, until one has been restored. */
#include "series/series.h"

#include "series/verdict.h"

/* The local level, if the restart has one. */
static const struct folder *local_level(const struct series *series)
{
    static const struct folder none;
    return series->restart.run == &series->run ? &series->local.folder : &none;
}

static int64_t highest_of(const struct series *series)
{
    return max64(folder_highest(&series->restart.run->folder, NEVER),
                 folder_highest(local_level(series), NEVER));
}

static int list_once(struct series *series)
{
    struct run *run = series->restart.run;
    int err = run == &series->run
                  ? series_list(series)
                  : run_list(run, series->team, run_read(run, series->team, 0), NULL);
    if (!err && run == &series->run)
        series->highest_seen = series->highest;
    return err;
}

static int find_writer(struct series *series, const struct run *run, bool *has_writer)
{
    int64_t any = run_may_have_writer(run);
    int err = team_exchange(series->team, 0, NULL, &any);
    *has_writer = any;
    return err;
}

/* A listing beside a writer can miss both the checkpoint that comes and the one that goes. */
static int list(struct series *series)
{
    struct restart *restart = &series->restart;
    int err = list_once(series);
    if (!err)
        err = find_writer(series, restart->run, &restart->has_writer);
    int64_t before = -2;
    for (int i = 0; !err && restart->has_writer && highest_of(series) > before && i < 2; i++) {
        before = highest_of(series);
        err = list_once(series);
    }
    return err;
}

static void start_from_top(struct series *series)
{
    int64_t wanted = series->words.series.restart;
    series->restart.top = wanted >= 0 ? wanted : NEVER;
    series->restart.is_past_local = false;
}

static void forget_needs(struct restart *restart)
{
    buffer_free(&restart->needs.tasks);
    restart->needs = (struct fetch_needs){0};
    restart->fetches = 0;
}

static int open_source(struct series *series)
{
    struct run *source = &series->source;
    const char *from = series->words.series.from;
    struct inode_facts facts = {0};
    int err = folder_name(&source->folder, series->working_folder, from);
    if (!err)
        err = path_examine(source->folder.path, &facts);
    if (!err && !facts.exists && series->team->rank == ROOT)
        err = fail(ENOENT,
                   "from=%.500s does not exist; name the folder of a series, or a container", from);
    int64_t is_series = facts.is_folder;
    if ((err = team_exchange(series->team, err, NULL, &is_series)))
        return err;
    series->restart.run = is_series ? source : NULL;
    if (!is_series)
        return 0;
    record_free(&source->record);
    if ((err = run_open(source, series->team, 0, series->machine, NO_PROBE)) ||
        (err = list(series)))
        return err;
    if (source->folder.count)
        return 0;
    return fail(ENOENT,
                "from=%.500s holds no checkpoint; name the folder of a series, or a container",
                from);
}

/* For a run without checkpoints on either level. */
static int check_may_start_afresh(struct series *series)
{
    const struct run *run = &series->run;
    int err = folder_check_empty(&run->folder, series->team);
    if (!err && series->words.series.restart == NEWEST_OR_FAIL && !*series->words.series.from)
        err = fail(ENOENT, "there is no checkpoint, which restart=yes demands; check the folder's "
                           "name, or leave the word out to start afresh");
    return err;
}

static int start(struct series *series)
{
    struct restart *restart = &series->restart;
    const struct run *run = &series->run;
    int64_t wanted = series->words.series.restart;
    forget_needs(restart);
    *restart = (struct restart){.run = &series->run};
    series->has_state = false;
    start_from_top(series);
    int err = list(series);
    bool is_listed = !err;
    if (!err && series->highest >= 0 && !run->folder.count && run->record.newest >= 0 && wanted < 0)
        err = fail(ENOENT,
                   "the folder has lost its checkpoints, but the nodes' disks have some; say "
                   "restart=%" PRId64 " to go on from there, or restart=no to start afresh",
                   series->highest);
    if (!err && series->highest < 0 && !(err = check_may_start_afresh(series)) &&
        *series->words.series.from)
        err = open_source(series);
    bool tells = restart->run && !series->has_taken && series_speaks(series);
    if (tells && !err && wanted < 0)
        tell_of_surprising_steps(series, restart->run, highest_of(series));
    if (tells && is_listed && wanted < 0)
        tell_of_unseen_disks(series, restart->run);
    restart->is_under_way = !err;
    return err;
}

/* Sets the restart's step and level, or gives false. */
static bool find_next(struct series *series)
{
    struct restart *it = &series->restart;
    int64_t wanted = series->words.series.restart, local = -1, step;
    if (it->run) {
        local = folder_highest(local_level(series), it->top - it->is_past_local);
        step = max64(local, folder_highest(&it->run->folder, it->top));
    } else {
        step = step_in_name(path_base(series->words.series.from));
    }
    if (step < 0 || step > it->top || (wanted >= 0 && step != wanted))
        return false;
    it->step = step;
    it->is_local = step == local;
    return true;
}

static int refuse_absent_step(const struct series *series, int64_t wanted)
{
    const struct run *run = series->restart.run;
    int64_t highest = run ? highest_of(series) : -1;
    int err = fail(ENOENT, "there is no checkpoint of step %" PRId64, wanted);
    if (run != &series->run)
        error_append(" in from=%.500s", series->words.series.from);
    if (highest >= 0)
        error_append("; the newest is of step %" PRId64 ", and sionls shows the others", highest);
    else if (run)
        error_append(", nor of any other; check the folder's name");
    if (run && run->record.left >= wanted)
        error_append("; if it has been set aside, start a new folder with from=%.500s/" SET_ASIDE
                     "/N",
                     run->folder.name);
    return err;
}

static int none_is_left(const struct series *series)
{
    const struct restart *restart = &series->restart;
    int64_t wanted = series->words.series.restart;
    if (!restart->first_failure.code)
        return series->has_state || wanted < 0 ? fail(ENOENT, "there is no older checkpoint")
                                               : refuse_absent_step(series, wanted);
    return refuse_all_damaged(&restart->first_failure,
                              wanted >= 0 ? "name another step, or leave restart=STEP out"
                              : restart->run != &series->run ? "give another from=PATH"
                                                             : START_AFRESH);
}

static const struct folder *offering_folder(const struct series *series)
{
    const struct restart *it = &series->restart;
    return it->is_local ? &series->local.folder : it->run ? &it->run->folder : NULL;
}

static void go_past_step(struct restart *restart)
{
    restart->top = restart->step - 1;
    restart->is_past_local = false;
    restart->verifies_first = false;
    restart->local_outage.code = 0;
    forget_needs(restart);
}

static void pass_over(struct series *series, const struct error *failure, bool tries_copy)
{
    struct restart *it = &series->restart;
    if (!it->first_failure.code)
        it->first_failure = *failure;
    if (series_speaks(series))
        warn(ROOT, NULL, "the restart passes over step %" PRId64 ": %s%s", it->step, failure->text,
             tries_copy ? "; it tries the copy" : "");
    go_past_step(it);
    it->top += tries_copy;
    it->is_past_local = tries_copy;
}

/* Sets *is_stale if the listing explains why files were missing, and has moved the restart on. */
static int list_again(struct series *series, bool *is_stale)
{
    struct restart *it = &series->restart;
    int64_t before = highest_of(series);
    int err = list(series);
    it->is_under_way = !err; /* without a list, the next call starts anew */
    bool has_newer = highest_of(series) != before && series->words.series.restart < 0;
    *is_stale = !err && (has_newer || !folder_find(offering_folder(series), it->step));
    if (*is_stale && has_newer && !series->has_state)
        start_from_top(series);
    return err;
}

static int prepare_to_fetch(struct series *series)
{
    if (!series->restart.fetches++ && series_speaks(series))
        warn(ROOT, series->run.folder.name,
             "a rank could not read by itself what lies on another node; the next "
             "sion_series_restart "
             "fetches that and offers step %" PRId64
             " again; sion_coll_box_read needs no second try",
             series->restart.step);
    return 0;
}

/* For the pending error of the checkpoint that was offered. Gives 0 if the restart may go on. The
 * error is left in *failure. */
static int judge(struct series *series, struct error *failure)
{
    struct restart *it = &series->restart;
    bool is_stale = false;
    error_show_as_named(series->run.folder.name);
    enum verdict verdict = find_verdict(series->team, failure);
    if (verdict == TEAM_HAS_FAILED)
        return error_adopt(failure);
    if (verdict == UNFETCHED)
        return prepare_to_fetch(series);
    bool may_be_stale = verdict == MISSING || failure->code == -ESTALE;
    int err = may_be_stale && it->run && ++it->listings < MOST_LISTINGS
                  ? list_again(series, &is_stale)
                  : 0;
    if (err || is_stale)
        return err;
    const struct checkpoint *listed =
        it->run ? folder_find(offering_folder(series), it->step) : NULL;
    if (verdict == MISSING && listed && listed->is_dangling)
        return refuse_dangling(it->step);

    /* The reads have found damage, or an outage, that the redundancy may make up for. */
    if (listed && listed->is_protected && !it->verifies_first &&
        (verdict == DAMAGED || verdict == UNREADABLE)) {
        it->verifies_first = true;
        return 0;
    }

    bool tries_copy = it->is_local && verdict != REJECTED && verdict != MISMATCH &&
                      folder_find(&it->run->folder, it->step);
    if (!tries_copy && (verdict == UNREADABLE || verdict == MISMATCH))
        return refuse_undamaged(failure);
    if (it->local_outage.code && verdict != REJECTED) {
        it->is_past_local = false;
        err = refuse_undamaged(&it->local_outage);
        it->local_outage.code = 0;
        return err;
    }
    pass_over(series, failure, tries_copy);
    if (verdict == UNREADABLE)
        it->local_outage = *failure;
    return 0;
}

static int open_offered(struct series *series)
{
    const struct restart *it = &series->restart;
    const struct folder *folder = offering_folder(series);
    char *name;
    int err = folder ? checkpoint_name(folder->name, it->step, &name)
                     : print_new(&name, "%s", series->words.series.from);
    series->restart.had_all_boxes = it->needs.all_boxes;
    if (it->is_local)
        local_provide(&series->local, &series->run);
    if (!(err = team_agree(series->team, err)))
        err = series_open_reader(series, name, folder, it->step,
                                 (it->run == &series->run && !it->has_writer ? MAY_MEND : 0) |
                                     (it->verifies_first ? VERIFY_FIRST : 0));
    free(name);
    return err;
}

int series_restart(struct series *series)
{
    struct restart *it = &series->restart;
    struct error failure = it->stop;
    it->stop.code = 0;
    if (failure.code)
        return error_adopt(&failure);
    if (series->words.series.restart == AFRESH)
        return 0;
    int err = it->is_under_way ? 0 : start(series);
    if (!err && it->run == &series->run && series->highest < 0 &&
        series->words.series.restart < 0 && !it->listings) {
        it->is_under_way = false;
        return 0;
    }
    while (!err && find_next(series)) {
        if (!open_offered(series))
            return 0;
        err = judge(series, &failure);
    }
    return err ? err : none_is_left(series);
}

static void note_restored(struct series *series)
{
    struct restart *it = &series->restart;
    /* A program that looks at older checkpoints too still goes on from the first. */
    if (!series->has_state) {
        series->base = it->run == &series->run ? it->step : -1;
        series->progress.from = series->previous = it->step;
        series->newest_local = it->is_local ? it->step : -1;
        series->must_leave |= series->highest > series->base;
    }
    series->has_state = true;
    go_past_step(it);
}

/* A program may stop at the first stream that it misses, and need another in each try. */
enum { MOST_FETCHES = 16 };

/* Gives whether this member has missed a stream for the first time. */
static bool note_missed_streams(struct series *series)
{
    const struct container *container = series->current;
    struct buffer *tasks = &series->restart.needs.tasks;
    size_t before = tasks->size;
    for (int32_t task = 0; task < container->nstreams; task++)
        if (container->streams[task].was_missed)
            put(tasks, &task, sizeof task);
    return tasks->size > before;
}

int series_end_restore(struct series *series, int err)
{
    struct restart *it = &series->restart;
    struct error failure;
    bool has_new_needs = note_missed_streams(series) || it->needs.all_boxes != it->had_all_boxes;
    if (!series_close_current(series, err)) {
        note_restored(series);
        return 0;
    }
    /* What a duplicate of the handle has missed is not known. */
    it->needs.all_streams |=
        series->fault.code == -E_OUT_OF_REACH && (!has_new_needs || it->fetches >= MOST_FETCHES);
    if (judge(series, &failure))
        failure = series->restart.stop = error_take();
    if (failure.code == -E_MISMATCH && failure.cause != SION_CAUSE_TOO_NEW)
        failure.cause = SION_CAUSE_REJECTED;
    return error_adopt(&failure);
}

int series_check_restored(struct series *series)
{
    const struct series_words *words = &series->words.series;
    if (series->has_state || words->restart == AFRESH)
        return 0;
    int err = series->is_listed ? 0 : series_list(series);
    if (!err && series->highest_seen == NEVER)
        series->highest_seen = series->highest;
    if (!err && (series->highest >= 0 || *words->from || words->restart >= 0))
        return refuse(
            series->is_requeued
                ? "this job has been requeued, and so goes on from its checkpoints, but "
                  "has restored none; call sion_series_restart first"
                : "the job has a checkpoint to go on from, and has restored none; restore "
                  "one with sion_series_restart, or to start afresh say restart=no");
    return err || series->has_taken ? err : check_may_start_afresh(series);
}
