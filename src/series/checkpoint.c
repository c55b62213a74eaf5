/* Opening and closing the checkpoints of a series. */
#include "series/series.h"

#include "container/handles.h"
#include "opening/opening.h"
#include "series/retention.h"

enum { LEAST_CHUNKS = 8 };

static void make_request(const struct series *series, const char *name, const struct mode *mode,
                         const struct folder *folder, struct request *request, struct claim *claim)
{
    *request = (struct request){.name = name,
                                .resolved = mode,
                                .working_folder = series->working_folder,
                                .borrows_team = true};
    request_any_ranks(request, series->team, claim);
    claim->disk = folder && folder->knows_disks ? folder->caretaker : 0;
}

static int open_current(struct series *series, struct request *request, int err)
{
    struct container *container = opening_begin(series->team, request, err, &(bool){false});
    if (!container) {
        error_name_file(request->name ? request->name : series->run.folder.name);
        return error_pending()->code;
    }
    process_lock();
    series->fault.code = 0;
    container->series_fault = &series->fault;
    series->current = container;
    process_unlock();
    return 0;
}

int series_withdraw_current(struct series *series, int err)
{
    struct container *container = series->current;
    process_lock();
    container->series_fault = NULL;
    series->current = NULL;
    handle_publish(container->sid, NULL);
    process_unlock();
    if (!series->fault.code && !container->fault.code)
        return err;
    error_forget();
    return error_adopt(series->fault.code ? &series->fault : &container->fault);
}

int series_close_container(struct series *series, struct container *container, int err)
{
    if (!is_inherited(container))
        err = recorder_detach(container, err);
    if (!err && container->current)
        series->stream_length = contents_length(&container->current->contents);
    if ((err = opening_end(container, err)))
        error_name_file(container->fileset.name);
    for (int i = 0; i < container->nled; i++)
        series->generation = max64(series->generation, container->owned[i].index.stamp.generation);
    return err;
}

int series_close_current(struct series *series, int err)
{
    struct container *container = series->current;
    err = series_close_container(series, container, series_withdraw_current(series, err));
    container_free(container);
    return err;
}

/* A restart may be slow, or stopped. By the time that it has made a file again, a job that came
 * later may have left that step, and the file would bring it back. */
static int check_may_mend(const void *context)
{
    const struct series *series = context;
    struct record now = NO_RECORD;
    int err = run_check_unchanged(&series->run, series->run.last_on_disk, &now);
    record_free(&now);
    return err;
}

/* The request borrows `mode`. */
static void request_reader(struct series *series, const char *name, const struct folder *folder,
                           int64_t step, int how, struct mode *mode, struct request *request)
{
    const struct checkpoint *listed = folder ? folder_find(folder, step) : NULL;
    *mode = series->reading;
    /* The word makes an open look for the files on all nodes, and use any redundancy. */
    if (!mode->buddy && !mode->parity)
        mode->buddy = !listed || listed->is_protected || !folder->is_shared;
    make_request(series, name, mode, folder, request, &(struct claim){0});
    request->hints.is_stale = listed && step > folder->horizon;
    request->hints.changes_nothing =
        !(how & MAY_MEND) || !listed || listed->has_links || step > folder->lowest_horizon;
    request->hints.trusts_data = listed && !(how & VERIFY_FIRST);
    request->hints.check_may_mend = check_may_mend;
    request->hints.context = series;
    request->hints.needs = &series->restart.needs;
}

int series_open_reader(struct series *series, const char *name, const struct folder *folder,
                       int64_t step, int how)
{
    struct mode mode;
    struct request request;
    request_reader(series, name, folder, step, how, &mode, &request);
    return open_current(series, &request, 0);
}

int series_mend(struct series *series, const struct folder *folder, int64_t step)
{
    struct mode mode;
    struct request request;
    char *name = NULL;
    int err = checkpoint_name(folder->name, step, &name);
    request_reader(series, name, folder, step, MAY_MEND | VERIFY_FIRST, &mode, &request);
    struct container *container = opening_begin(series->team, &request, err, &(bool){false});
    err = container ? opening_end(container, 0) : error_pending()->code;
    if (container)
        container_free(container);
    free(name);
    return err ? err : series_list(series);
}

int series_check_words(struct series *series)
{
    const struct folder *folder = first_level(series);
    struct request request;
    struct claim claim;
    char *name;
    int err = checkpoint_name(folder->name, 0, &name);
    make_request(series, name, &series->words.mode, folder, &request, &claim);
    if ((err = opening_check(series->team, &request, err)) == REFUSED)
        error_append("; no checkpoint could be committed with these words, on these nodes");
    free(name);
    return err;
}

static int check_step(const struct series *series, int64_t step)
{
    bool same;
    int err = step < 0 ? refuse("the step is %" PRId64 ", but steps count from 0", step) : 0;
    err = team_compare(series->team, err, max64(step, 0), &same);
    return err || same ? err : refuse("the ranks begin different steps; give all the same");
}

int series_leave_if_due(struct series *series)
{
    return series->must_leave ? series_leave(series, series->base, series->base) : 0;
}

/* Without `atomic` the files are written in place. So what has their names goes first, and with it
 * any link through which another file would be changed. */
static int clear_name(struct series *series, int64_t step)
{
    struct folder *folder = first_level(series);
    int err = series_leave_if_due(series);
    struct checkpoint *listed = folder_find(folder, step);
    if (err || !listed)
        return err;
    listed->is_superseded = true;
    folder->spared = min64((int64_t)folder->spared, listed - folder->checkpoints);
    return folder_prune(folder, series->team, listed - folder->checkpoints);
}

/* Streams that lie in few long runs are read faster from a disk than those that alternate in short
 * ones. The unused end of the last chunk is a hole, which should not make the file look much
 * larger. All members have one size, or a long stream of small chunks would lie among the holes of
 * large ones. */
static int64_t chunk_size_for(int64_t stream_length, int64_t least)
{
    int64_t size = least;
    while (2 * size <= stream_length / LEAST_CHUNKS)
        size *= 2;
    return size;
}

int series_begin(struct series *series, int64_t step)
{
    const struct mode *mode = &series->words.mode;
    struct folder *folder = first_level(series);
    struct request request;
    struct claim claim;
    char *name;
    int err = check_step(series, step);
    if (err || (err = series_check_restored(series)) || (err = series_take(series)))
        return err;
    schedule_pause(&series->schedule);
    series_make_room(series, step);
    int64_t shortest = -series->stream_length; /* an exchange gives the maximum */
    err = team_exchange(series->team, series_check_writer(series), NULL, &shortest);
    if (err || (!mode->atomic && !*mode->stage && (err = clear_name(series, step))))
        return err;
    reclaim_wait(&folder->reclaim); /* before the open, in which all members wait for this one */
    err = checkpoint_name(folder->name, step, &name);
    make_request(series, name, mode, folder, &request, &claim);
    claim.request = chunk_size_for(-shortest, claim.request);
    request.hints = (struct series_hints){folder->permit, .replaces_links = true,
                                          .is_unused = !folder_find(folder, step)};
    err = open_current(series, &request, err);
    free(name);
    if (err)
        return err;
    /* So that the order of the checkpoints could be told again if the record were lost. */
    series->current->generation = max64(series->current->generation, series->generation);
    series->writing.step = step;
    if (series->words.series.background)
        recorder_attach(&series->background.recorder, series->current);
    return 0;
}
