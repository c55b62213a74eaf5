/* Leaving a line of checkpoints. The record says first which steps no longer count, so a kill
 * cannot bring them back; the next job then finishes the move. */
#include "series/series.h"

#include "os/folders.h"
#include "os/inode.h"

bool series_has_written(const struct series *series, int64_t step)
{
    const int64_t *steps = (void *)series->own.data;
    size_t left = series->own.size / sizeof *steps;
    while (left && steps[left - 1] > step)
        left--;
    return left && steps[left - 1] == step;
}

struct move {
    const struct series *series;
    char *target; /* the folder, once it has been made */
    struct moved {
        struct range steps;
        int64_t bytes;
    } moved;
};

/* Makes set-aside/, and fails unless files can be moved there. */
static int provide_set_aside(const struct folder *folder)
{
    struct inode_facts here, there;
    char *fenced, *path = NULL;
    int err = print_new(&fenced, "%s/" SET_ASIDE, folder->fenced_path);
    if (!err && !(err = folder_path_of(folder, SET_ASIDE, &path)) &&
        !(err = folder_make_durably(fenced, 0777)) && !(err = path_examine(folder->path, &here)) &&
        !(err = path_examine(path, &there))) {
        err =
            there.is_folder && here.device == there.device
                ? folder_check_writable(path)
                : fail_in(path, EXDEV, "it is not a folder on the same file system as the series");
        if (err)
            error_append("; give " SET_ASIDE " another name, and the next job makes a new one");
    }
    free(fenced);
    free(path);
    return err;
}

static int make_target(struct move *move)
{
    const struct run *run = &move->series->run;
    int err = provide_set_aside(&run->folder);
    if (!err &&
        !(err = print_new(&move->target, "%s/" SET_ASIDE "/%" PRId64, run->folder.fenced_path,
                          run->record.aside_in)) &&
        (err = folder_make_durably(move->target, 0777))) {
        free(move->target);
        move->target = NULL;
    }
    return err;
}

static void count_move(struct moved *sum, struct moved more)
{
    sum->steps.low = min64(sum->steps.low, more.steps.low);
    sum->steps.high = max64(sum->steps.high, more.steps.high);
    sum->bytes += more.bytes;
}

static int move_file(const struct step_file *file, const char *path, bool *is_gone, void *context)
{
    struct move *move = context;
    struct inode_facts found, there;
    char *to = NULL;
    int64_t step = file->parsed.step;
    if (!(*is_gone = is_committed(file) || file->parsed.kind == OTHER_LEFTOVER))
        return 0;
    if (!is_committed(file) || series_has_written(move->series, step))
        return path_remove(path);
    int err = move->target ? 0 : make_target(move);
    if (!err && !(err = print_new(&to, "%s/%s", move->target, file->name)) &&
        !(err = inode_examine(path, &found)) && !(err = inode_examine(to, &there)) &&
        found.exists) {
        err = there.exists ? fail_in(to, EEXIST, "another file is in the way; move it elsewhere")
                           : path_rename(path, to);
        if (!err)
            count_move(&move->moved, (struct moved){only(step), found.size});
    }
    free(to);
    return err;
}

static int move_steps(struct series *series, struct range steps, struct move *move)
{
    char *inside = NULL;
    int err = folder_change(&series->run.folder, steps, move_file, move);
    if (!err && move->target && !(err = print_new(&inside, "%s/" RECORD, move->target)))
        err = path_sync_name(inside);
    free(inside);
    return err;
}

static int note_number(const char *name, enum entry_type type, void *highest)
{
    (void)type;
    *(int64_t *)highest = max64(*(int64_t *)highest, min64(strtoll(name, NULL, 10), INT_MAX));
    return 0;
}

/* One that no disk has used. */
static int choose_number(struct series *series)
{
    struct run *run = &series->run;
    char *path = NULL;
    int64_t highest = 0;
    int err = run->folder.is_caretaker ? folder_path_of(&run->folder, SET_ASIDE, &path) : 0;
    if (path)
        err = unless(ENOENT, folder_visit(path, note_number, &highest));
    free(path);
    if (!(err = team_exchange(series->team, err, NULL, &highest)))
        run->record.aside_in = highest + 1;
    return err;
}

static void tell_of_move(const struct series *series, const struct moved *own)
{
    struct buffer all = {0};
    struct moved sum = {{NEVER, -1}, 0};
    put(&all, own, sizeof *own);
    if (team_agree(series->team, team_gather(series->team, 0, &all)))
        all.size = 0;
    error_forget();
    for_each_item (const struct moved, it, all)
        count_move(&sum, *it);
    if (sum.steps.high >= 0 && series_speaks(series))
        warn(ROOT, series->run.folder.name,
             "the run has left %s; those checkpoints, %.1f MiB, are now in " SET_ASIDE "/%" PRId64
             ", which you may remove once you are sure",
             range_in_words(sum.steps).text, (double)sum.bytes / MiB, series->run.record.aside_in);
    buffer_free(&all);
}

static int remove_committed(const struct step_file *file, const char *path, bool *is_gone,
                            void *unused)
{
    (void)unused;
    return (*is_gone = is_committed(file)) ? path_remove(path) : 0;
}

int series_set_aside(struct series *series)
{
    struct run *run = &series->run;
    struct folder *folder = &run->folder, *local = &series->local.folder;
    struct team *team = series->team;
    struct move move = {series, .moved.steps = {NEVER, -1}};
    struct range aside = run->record.aside;
    bool has_aside = aside.low <= aside.high;
    if (!has_aside && !folder->has_stale) {
        folder->horizon = NEVER;
        return run_store(run, team, 0);
    }
    run->record.left = max64(run->record.left, aside.high);
    int err = has_aside && run->record.aside_in > 0 ? 0 : choose_number(series);
    /* The old record of a disk that the run has been away from is all that tells its horizon. */
    if (!err && folder->horizon < NEVER)
        err = move_steps(series, (struct range){folder->horizon + 1, NEVER}, &move);
    if (!(err = run_store(run, team, err)))
        folder->horizon = NEVER;
    if (!err && has_aside) {
        if (!(err = move_steps(series, aside, &move)) && series->has_taken)
            err = folder_change(local, aside, remove_committed, NULL);
        if (!(err = team_agree(team, err)))
            run->record.aside = NO_STEPS;
        if ((err = run_store(run, team, err)))
            run->record.aside = aside;
    }
    struct error cause = error_take();
    tell_of_move(series, &move.moved);
    error_restore(&cause);
    free(move.target);
    return err ? err : folder_pool(folder, team, 0, NO_STEPS);
}

static void forget_own_above(struct series *series, int64_t limit)
{
    const int64_t *steps = (void *)series->own.data;
    while (series->own.size && steps[series->own.size / sizeof *steps - 1] > limit)
        series->own.size -= sizeof *steps;
}

/* Before the record says that steps do not count, as later jobs could not move them either. */
static int check_can_move(const struct series *series, int64_t limit)
{
    const struct folder *folder = &series->run.folder;
    bool has_any = false;
    for_each_file_in (file, folder, ((struct range){limit + 1, NEVER}))
        has_any |= is_committed(file) && !series_has_written(series, file->parsed.step);
    return team_agree(series->team, has_any ? provide_set_aside(folder) : 0);
}

/* Local checkpoints are removed, and not set aside. Where the word `restart` gives them up, those
 * that the close of their job would have copied are copied now, to go with the others. */
static int save_local_line(struct series *series, int64_t limit)
{
    int64_t word = series->words.series.restart,
            newest = folder_highest(&series->local.folder, NEVER);
    if (newest <= limit || (word < 0 && word != AFRESH))
        return 0;
    series_copy_missed(series, (struct range){limit + 1, NEVER}, newest);
    return series_list(series);
}

int series_leave(struct series *series, int64_t limit, int64_t began)
{
    struct record *record = &series->run.record;
    struct job *job = &series->job;
    bool moves = series->highest > limit || record->aside.low <= record->aside.high;
    series_collect_copies(series, 0);
    int err = moves ? series_list(series) : 0;
    if (!err && series->highest > limit)
        err = save_local_line(series, limit);
    if (err || (series->highest > limit && (err = check_can_move(series, limit))))
        return err;
    if (series->highest > limit)
        record->aside = (struct range){limit + 1, max64(series->highest, record->aside.high)};
    job->began = job->counts ? min64(job->began, began) : began;
    job->counts = true;
    record->newest =
        moves || limit < 0 ? folder_highest(&series->run.folder, limit) : record->newest;
    record_cut(record, limit);
    err = record_keep_milestones(record, series->words.series.milestone, series->previous);
    err = team_agree(series->team, first_error(err, record_put_job(record, job)));
    /* The first job has no earlier one's checkpoints to rule out, and need not wait for the folder.
     */
    bool is_first = record->jobs.size == sizeof *job && !record->claim && job->restart < 0 &&
                    job->restart != AFRESH;
    if (!err && (moves || !is_first))
        err = series_set_aside(series);
    if (!err && moves)
        err = series_list(series);
    if (!err)
        forget_own_above(series, limit);
    series->must_leave = err;
    return err;
}
