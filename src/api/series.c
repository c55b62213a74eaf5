/* The public calls of a series: its number, and the opens and closes of its checkpoints. */
#include "sion_series.h"

#include "api/call.h"
#include "api/parallel.h"
#include "commit/drain.h"
#include "series/series.h"

/* Above all handles. */
enum { FIRST_NUMBER = 4 * HANDLES_PER_PAGE * HANDLE_PAGES };

struct open_series {
    struct series series;
    int number, forks;
    struct container *current; /* the checkpoint that is being written or read */
    int64_t step;              /* of that one, or of the last */
    struct team *spare_team;   /* room for that of the next open */
    char *staged;              /* the path of the last one, if it is on its way from a stage */
    struct open_series *next;
};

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

static int report(const struct open_series *it, int failure)
{
    const struct series *series = it ? &it->series : NULL;
    return series ? call_report(series->team->size > 1 ? series->team : NULL, series->folder.name,
                                failure, series->quiet)
                  : call_report(NULL, NULL, failure, false);
}

static int not_open(int number)
{
    return refuse("%d is not the number of an open series", number);
}

static int find_series(int number, struct open_series **it)
{
    if (!(*it = find_in_list(number, false)))
        return not_open(number);
    return (*it)->forks == process_forks ? 0
                                         : refuse("a forked child cannot use its parent's series");
}

/* For a call that needs the team. */
static int enter_series(int number, struct open_series **it)
{
    int err = find_series(number, it);
    return err ? err : schedule_settle(&(*it)->series.schedule, (*it)->series.team);
}

static int check_no_router(void)
{
    return current_router ? refuse("a series does not combine with a router, as it must find its "
                                   "files in its folder")
                          : 0;
}

static int check_can_open(const struct open_series *it)
{
    return it->current
               ? refuse("handle %d is still open; call sion_series_end first", it->current->sid)
               : check_no_router();
}

int team_series_open(struct team *team, const char *folder, const char *mode)
{
    struct open_series *it = NULL;
    struct team *kept = NULL, *spare = NULL;
    struct series series = {.team = team};
    int err = check_no_router();
    if (!err && (ALLOCATE(it, 1) || allocate(&kept, 1, team->ops->size) ||
                 allocate(&spare, 1, team->ops->size)))
        err = -ENOMEM;
    if (series_open(&series, err, folder, mode) || !it || !kept) {
        (void)series_clear(&series); /* the first error is the one to report */
        (void)team_release(team);
        free(it);
        free(kept);
        free(spare);
        return call_report(team->size > 1 ? team : NULL, folder && *folder ? folder : NULL, -1,
                           series.quiet);
    }
    series.team = memcpy(kept, team, team->ops->size);
    *it = (struct open_series){.series = series, .forks = process_forks, .spare_team = spare};
    add_to_list(it);
    return it->number;
}

int sion_series_open(const char *folder, const char *mode)
{
    struct team team = solo_team();
    return team_series_open(&team, folder, mode);
}

/* Sets it->current, or leaves an error pending. */
static int open_checkpoint(struct open_series *it, const struct folder *folder, int64_t step,
                           const struct mode *mode)
{
    struct series *series = &it->series;
    char *name = NULL;
    schedule_pause(&series->schedule);
    int err = series->team->ops->duplicate(series->team, it->spare_team);
    if (err)
        return err;
    err = checkpoint_name(folder->name, step, &name);
    struct request request = {
        .name = name, .resolved = mode, .working_folder = series->working_folder};
    struct claim claim;
    request_any_ranks(&request, it->spare_team, &claim);
    it->current = call_try_open(it->spare_team, &request, err, &(bool){false});
    free(name);
    if (!it->current)
        return error_pending()->code;
    it->step = step;
    it->current->in_series = true;
    it->current->generation = max64(it->current->generation, series->generation);
    return 0;
}

/* Older checkpoints may go only once a staged one has arrived. */
static int await_staged(struct open_series *it)
{
    if (!it->staged)
        return 0;
    int err = team_agree(it->series.team, drain_wait(it->staged));
    free(it->staged);
    it->staged = NULL;
    if (!err)
        series_committed(&it->series, it->step);
    return err;
}

/* The next checkpoint has its own chance, so the loss of this one is a warning. */
static int prepare_open(struct open_series *it)
{
    int err = team_agree(it->series.team, check_can_open(it));
    if (!err && await_staged(it))
        series_warn(&it->series);
    return err;
}

static int open_candidate(struct open_series *it, const struct checkpoint *candidate)
{
    const struct series *series = &it->series;
    struct mode mode = series->reading;
    mode.buddy |= candidate->is_local || candidate->is_protected;
    return open_checkpoint(it, candidate->is_local ? &series->local.folder : &series->folder,
                           candidate->step, &mode);
}

static bool blames_the_checkpoint(int cause)
{
    return cause != SION_CAUSE_USAGE && cause != SION_CAUSE_NO_MEMORY;
}

static void start_in_own_stream(struct container *container)
{
    struct stream *own = container_find(container, container->team->rank);
    if (own && container_select(container, own))
        (void)call_reject_after(container, error_pending()->code); /* the end will tell */
    error_forget();
}

int sion_series_restart(int series, sion_int64 *step)
{
    struct open_series *it;
    const struct checkpoint *next = NULL;
    int err = enter_series(series, &it);
    if (!err)
        err = prepare_open(it);
    while (!err && !(err = series_next(&it->series, &next)) && next) {
        err = open_candidate(it, next);
        if (!err) {
            start_in_own_stream(it->current);
            if (step)
                *step = next->step;
            return it->current->sid;
        }
        /* Ranks can have failed for different reasons, and must go on or stop together. */
        int64_t stop = !blames_the_checkpoint(error_pending()->cause);
        struct error cause = error_take();
        int broken = team_exchange(it->series.team, 0, NULL, &stop);
        error_restore(&cause);
        if (broken || stop) {
            it->series.tried--;
            break;
        }
        call_report(NULL, NULL, 0, true);
        series_passed_over(&it->series, error_last());
        err = 0;
    }
    return err ? report(it, -1) : SION_SERIES_EMPTY;
}

int sion_series_due(int series)
{
    struct open_series *it;
    int due = SION_DUE_NOT, err = find_series(series, &it);
    if (!err)
        err = schedule_ask(&it->series.schedule, it->series.team, &due);
    return err ? report(it, -1) : due;
}

int sion_series_begin(int series, sion_int64 step)
{
    struct open_series *it;
    int err = enter_series(series, &it);
    if (!err)
        err = series_begin(&it->series, prepare_open(it), step);
    if (!err)
        err = open_checkpoint(it, first_level(&it->series), step, &it->series.words.mode);
    return err ? report(it, -1) : it->current->sid;
}

/* Reports its own failure. */
static bool close_checkpoint(struct open_series *it, int err)
{
    struct container *container;
    err = first_error(err, call_begin(it->current->sid, ANY_HANDLE, &container));
    it->current = NULL;
    return call_close(container, err, SION_NOT_SUCCESS);
}

int sion_series_end(int series, int sid)
{
    struct open_series *it;
    int err = enter_series(series, &it);
    if (!err)
        err = team_agree(it->series.team,
                         it->current && it->current->sid == sid
                             ? 0
                             : refuse("%d is not the handle that the series has open", sid));
    if (err || !it->current)
        return report(it, SION_NOT_SUCCESS);

    const struct container *container = it->current;
    bool writes = container->mode.writes;
    if (writes && *container->mode.stage)
        err = path_anchor(container->fileset.folder, container->fileset.name, &it->staged);
    it->current->mode.quiet |= !writes; /* the root says why a checkpoint is passed over */
    bool closed = close_checkpoint(it, err);
    if (!closed) {
        free(it->staged);
        it->staged = NULL;
    }
    if (writes && closed && !it->staged)
        series_committed(&it->series, it->step);
    else if (!writes && closed)
        series_restored(&it->series);
    else if (!writes)
        series_passed_over(&it->series, error_last());
    schedule_resume(&it->series.schedule, closed);
    return closed;
}

int sion_series_close(int series)
{
    struct open_series *it = find_in_list(series, true);
    if (!it)
        return call_status(NULL, not_open(series));
    struct team *team = it->series.team;
    bool is_own = it->forks == process_forks, was_open = it->current;
    int err = is_own ? schedule_settle(&it->series.schedule, team) : 0;
    if (was_open)
        close_checkpoint(it, fail(E_REJECTED, "the series was closed before sion_series_end"));
    if (is_own) {
        struct error cause = error_take(); /* the copies must end, whatever has failed */
        int unfinished =
            has_two_levels(&it->series) ? series_finish(&it->series) : await_staged(it);
        if (err)
            error_restore(&cause);
        err = first_error(err, unfinished);
        err = team_agree(team, first_error(err, schedule_stop(&it->series.schedule)));
        err = first_error(err, team_release(team));
    }
    int result = err ? report(it, SION_NOT_SUCCESS) : !was_open;
    if (series_clear(&it->series))
        result = call_report(NULL, NULL, SION_NOT_SUCCESS, it->series.quiet);
    free(it->staged);
    free(it->spare_team);
    free(team);
    free(it);
    return result;
}
