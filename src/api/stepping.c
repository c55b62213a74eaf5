/* sion_series_restore and sion_series_step: the loops of a series, around a describing function. */
#include "api/series.h"

#include "api/call.h"
#include "state/state.h"

static void finish_description(struct state *state, int sid)
{
    struct container *container;
    (void)call_begin(sid, ANY_HANDLE | MAY_RECORD,
                     &container); /* a failure is the handle's fault */
    error_forget();
    int err = state_finish(state);
    if (err && is_restoring(state))
        container->fault.code = container->series_fault->code = 0; /* the list takes its place */
    (void)call_end(container, call_reject_after(container, err), 0, 0);
    container->state = NULL;
}

/* Calls the function, and ends the checkpoint. Gives whether that has succeeded. */
static bool describe_and_end(int series, int sid)
{
    struct open_series *it = series_numbered(series);
    struct state state = {it->series.current, .checked_ids = &it->checked_ids};
    bool restores = is_restoring(&state);
    state.container->state = &state;
    it->describe(sid, it->context);
    /* The function may have closed the series, or have returned in a child. */
    if ((it = series_numbered(series)) && it->forks == process_forks)
        finish_description(&state, sid);
    else if (it)
        state.container->state = NULL;
    state_free(&state, restores);
    return sion_series_end(series, sid);
}

static int restore(int series, sion_int64 *step)
{
    sion_int64 found;
    int sid;
    while ((sid = sion_series_restart(series, &found)) >= 0)
        if (describe_and_end(series, sid)) {
            if (step)
                *step = found;
            return 1;
        }
    return sid == SION_SERIES_EMPTY ? 0 : -1;
}

static int check_no_handle(const struct open_series *it)
{
    return it->series.current && it->series.current->state
               ? refuse("a describing function cannot restore or save")
               : 0;
}

int sion_series_restore(int series, sion_describe *describe, void *context, sion_int64 *step)
{
    struct open_series *it;
    int err = series_enter(series, IN_SERIES_RESTART, &it), result = -1;
    if (!err)
        err = team_agree(it->series.team, describe ? check_no_handle(it)
                                                   : refuse("the describing function is NULL"));
    if (err) {
        series_report(it, -1);
    } else {
        it->describe = describe;
        it->context = context;
        result = restore(series, step);
    }
    if (!(it = series_numbered(series)))
        return -1;
    it->restore_has_failed = result < 0;
    if (!it->series.current && !it->series.background.container)
        it->series.restart.is_under_way = false; /* so the next takes the newest again */
    return result;
}

static int save_if_due(struct open_series *it, sion_int64 step, bool is_last)
{
    int series = it->number, due = sion_series_due(series);
    int64_t steps = it->series.words.series.steps;
    if (due < 0)
        return -1;
    if (!due && !is_last && (!steps || step % steps))
        return 0;
    int sid = sion_series_begin(series, step);
    if (sid < 0 || !describe_and_end(series, sid))
        return -1;
    it->has_saved_last = is_last;
    return is_last || due == SION_DUE_LAST;
}

int sion_series_step(int series, sion_int64 step, int is_last)
{
    struct open_series *it;
    int err = series_find(series, IN_SERIES_DUE, &it);
    if (!err && it->restore_has_failed)
        err = fail(E_FOLLOWS, "the restore has failed");
    if (!err)
        err = it->describe ? check_no_handle(it)
                           : refuse("sion_series_restore must come before sion_series_step, also "
                                    "to start afresh, since it takes the describing function");
    int result = err ? series_report(it, -1) : save_if_due(it, step, is_last);
    if (result < 0 && (it = series_numbered(series)))
        it->step_has_failed = true;
    return result;
}
