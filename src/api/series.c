/* The public calls of a series: its number, the checks on the caller, and the reports. */
#include "api/series.h"

#include "api/call.h"
#include "api/parallel.h"

/* Above all handles. */
enum { FIRST_NUMBER = 4 * HANDLES_PER_PAGE * HANDLE_PAGES };

static struct open_series *all_series;

static void add_to_list(struct open_series *it)
{
    static int opened;
    process_lock();
    it->number = FIRST_NUMBER + opened;
    opened = (opened + 1) % (INT_MAX - FIRST_NUMBER);
    it->next = all_series;
    all_series = it;
    process_unlock();
}

static struct open_series *find_in_list(int number, bool remove)
{
    process_lock();
    struct open_series **link = &all_series;
    while (*link && (*link)->number != number)
        link = &(*link)->next;
    struct open_series *found = *link;
    if (found && remove)
        *link = found->next;
    process_unlock();
    return found;
}

struct open_series *series_numbered(int number)
{
    return find_in_list(number, false);
}

struct container *checkpoint_of_series(int number)
{
    const struct open_series *it = number >= FIRST_NUMBER ? find_in_list(number, false) : NULL;
    return it ? it->series.current : NULL;
}

static int report_in(const struct series *series, const char *name, int failure, bool quiet)
{
    call_report(series->team->size > 1 ? series->team : NULL, name, failure, quiet);
    call_expect_followers();
    return failure;
}

int series_report(const struct open_series *it, int failure)
{
    return it ? report_in(&it->series, it->series.run.folder.name, failure, it->series.quiet)
              : call_report(NULL, NULL, failure, false);
}

static int not_open(int number)
{
    return refuse_number(number, "%d is not the number of an open series");
}

int series_find(int number, enum call call, struct open_series **it)
{
    if (!(*it = find_in_list(number, false)))
        return not_open(number);
    if ((*it)->forks != process_forks)
        return refuse("a forked child cannot use its parent's series");
    (*it)->series.team->call = call;
    (*it)->series.progress.calls++;
    return 0;
}

int series_enter(int number, enum call call, struct open_series **it)
{
    int err = series_find(number, call, it);
    return err ? err : schedule_settle(&(*it)->series.schedule, (*it)->series.team);
}

static int check_no_router(void)
{
    return current_router ? refuse("a series does not combine with a router, as it must find its "
                                   "files in its folder")
                          : 0;
}

int team_series_open(struct team *team, const char *folder, const char *mode)
{
    struct open_series *it = NULL;
    struct team *kept = NULL;
    struct series spare = {0}; /* with which a rank that has no memory takes part */
    int err = check_no_router();
    if (!err && !(err = ALLOCATE(it, 1)))
        err = allocate(&kept, 1, team->ops->size);
    struct series *series = it ? &it->series : &spare;
    series->team = kept ? memcpy(kept, team, team->ops->size) : team;
    if (!series_open(series, err, folder, mode) && it && kept) {
        it->forks = process_forks;
        it->team = kept;
        add_to_list(it);
        return it->number;
    }
    (void)team_release(series->team); /* the first error is the one to report */
    report_in(series, folder && *folder ? folder : NULL, -1, series->quiet);
    if (series_clear(series))
        error_forget();
    free(it);
    free(kept);
    return -1;
}

int sion_series_open(const char *folder, const char *mode)
{
    struct team team = solo_team();
    return team_series_open(&team, folder, mode);
}

/* The next checkpoint has its own chance, so the loss of a staged one is a warning. */
static int prepare_open(struct series *series)
{
    const struct container *current = series->current;
    int err = team_agree(
        series->team,
        current ? refuse("handle %d is still open; call sion_series_end first", current->sid)
                : check_no_router());
    if (!err && series->background.container) {
        schedule_pause(&series->schedule);
        series_await_background(series);
        schedule_resume(&series->schedule, false);
    }
    if (!err && series_await_staged(series))
        series_warn(series);
    return err;
}

static void start_in_own_stream(struct container *container)
{
    struct stream *own = container_find(container, container->team->rank);
    if (own && container_select(container, own))
        (void)call_reject_after(container, error_pending()->code); /* the end will tell */
    else if (own && container->nstreams == container->team->size)
        stream_expect_one_pass(own);
    error_forget();
}

int sion_series_restart(int series, sion_int64 *step)
{
    struct open_series *it;
    int err = series_enter(series, IN_SERIES_RESTART, &it);
    if (err || prepare_open(&it->series))
        return series_report(it, -1);
    bool quiet = it->series.quiet || it->series.restart.stop.code; /* then the end has told it */
    schedule_pause(&it->series.schedule);
    launch_tell(&it->series.launch);
    err = series_restart(&it->series);
    launch_tell_result(&it->series.launch, err);
    if (!it->series.current) {
        schedule_resume(&it->series.schedule, false);
        return err ? report_in(&it->series, it->series.run.folder.name, -1, quiet)
                   : SION_SERIES_EMPTY;
    }
    start_in_own_stream(it->series.current);
    if (step)
        *step = it->series.restart.step;
    return it->series.current->sid;
}

/* A program that never calls sion_series_step would get no checkpoint from the word. */
static void warn_of_steps(struct open_series *it)
{
    const struct series *series = &it->series;
    if (series->words.series.steps && !it->describe && !it->has_warned_of_steps &&
        series_speaks(series))
        warn(ROOT, series->run.folder.name,
             "steps=N has no effect, since sion_series_due does not know the step; call "
             "sion_series_step, or test the step yourself");
    it->has_warned_of_steps = true;
}

int sion_series_due(int series)
{
    struct open_series *it;
    int due = SION_DUE_NOT, err = series_find(series, IN_SERIES_DUE, &it);
    if (!err)
        warn_of_steps(it);
    return err || series_due(&it->series, &due) ? series_report(it, -1) : due;
}

int sion_series_begin(int series, sion_int64 step)
{
    struct open_series *it;
    int err = series_enter(series, IN_SERIES_BEGIN, &it);
    if (err || prepare_open(&it->series) || series_clear_background(&it->series))
        return series_report(it, -1);
    err = series_begin(&it->series, step);
    it->series.progress.calls++;
    if (!err)
        return it->series.current->sid;
    launch_tell_result(&it->series.launch, err == REFUSED ? err : 0);
    schedule_resume(&it->series.schedule, false);
    return series_report(it, -1);
}

static int check_is_current(const struct series *series, int sid)
{
    if (series->current && series->current->sid == sid)
        return series->current->state ? refuse("a describing function cannot end its checkpoint")
                                      : 0;
    return refuse_number(sid, "%d is not the handle that the series has open");
}

int sion_series_end(int series, int sid)
{
    struct open_series *it;
    struct container *container;
    int err = series_enter(series, IN_SERIES_END, &it);
    if (err || team_agree(it->series.team, check_is_current(&it->series, sid)))
        return series_report(it, SION_NOT_SUCCESS);
    err = call_begin(sid, ANY_HANDLE | MAY_RECORD, &container);
    bool writes = container->mode.writes;
    err = writes ? series_end_writing(&it->series, err) : series_end_restore(&it->series, err);
    schedule_resume(&it->series.schedule, !err);
    it->series.progress.calls++;
    /* The program may not call the restart again, which would give it the refusal. */
    if (!writes)
        launch_tell_result(&it->series.launch, it->series.restart.stop.code);
    /* Of a checkpoint that the restart passes over, there has been a warning. */
    bool quiet = it->series.quiet || (!writes && !it->series.restart.stop.code);
    return err ? report_in(&it->series, it->series.run.folder.name, SION_NOT_SUCCESS, quiet)
               : SION_SUCCESS;
}

static int discard_current(struct series *series, int err)
{
    struct container *container;
    if (!err)
        err = fail(E_REJECTED, "the series was closed before sion_series_end");
    (void)call_begin(series->current->sid, ANY_HANDLE | MAY_RECORD,
                     &container); /* it is given up anyway */
    series->has_failed = container->mode.writes;
    return series_close_current(series, err);
}

/* For MPI_Finalize, beside which no thread may open or close a series. So it takes no lock. */
bool finish_open_series(void)
{
    bool has_all = true;
    for (struct open_series *it = all_series; it; it = it->next) {
        struct series *series = &it->series;
        if (it->forks != process_forks || !series->words.series.background)
            continue;
        series->team->call = IN_SERIES_CLOSE;
        /* Also with nothing left to wait for: another member may not have seen the end yet. */
        int err = schedule_settle(&series->schedule, series->team);
        if (first_error(err, series_finish_background(series)))
            has_all = series_report(it, SION_NOT_SUCCESS);
    }
    return has_all;
}

int sion_series_close(int series)
{
    struct open_series *it = find_in_list(series, true);
    if (!it)
        return call_status(NULL, not_open(series));
    struct team *team = it->series.team;
    bool is_own = it->forks == process_forks;
    team->call = IN_SERIES_CLOSE;
    it->series.progress.calls++;
    int err = is_own ? team_agree(team, schedule_settle(&it->series.schedule, team)) : 0;
    if (it->series.current)
        err = discard_current(&it->series, err);
    bool has_failed = it->restore_has_failed || it->step_has_failed;
    if (is_own)
        err = series_close(&it->series, err,
                           has_failed           ? FAILED
                           : it->has_saved_last ? CLOSED
                                                : UNKNOWN_END);
    if (is_own)
        err = first_error(err, team_release(team));
    int result = err ? series_report(it, SION_NOT_SUCCESS) : !has_failed;
    /* A worker of the parent may have been amid any change, and its server is the parent's. */
    if (!is_own && it->series.words.series.background)
        return result;
    if (series_clear(&it->series))
        result = call_report(NULL, NULL, SION_NOT_SUCCESS, it->series.quiet);
    buffer_free(&it->checked_ids);
    free(it->team);
    free(it);
    return result;
}
