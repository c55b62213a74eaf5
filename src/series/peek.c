/* A restart that reads no data: where that would rebuild a file, names and sizes must show that it
 * could. */
#include "series/peek.h"

#include "opening/opening.h"
#include "series/retention.h"
#include "series/series.h"
#include "series/verdict.h"

void peek_free(struct peek *peek)
{
    free(peek->name);
    buffer_free(&peek->passed_over);
    buffer_free(&peek->left);
}

static int try_to_open(const char *name)
{
    struct team alone = solo_team();
    struct words words;
    struct request request = {.name = name, .resolved = &words.mode, .borrows_team = true};
    int err =
        words_resolve(&words, NULL, "quiet", (struct circumstances){ANY_RANKS, .in_series = true});
    if (err)
        return err;
    request_any_ranks(&request, &alone, &(struct claim){0});
    struct container *container = opening_begin(&alone, &request, 0, &(bool){false});
    if (!container)
        return error_pending()->code;
    err = opening_end(container, 0);
    container_free(container);
    return err;
}

/* Gives 0 if a restart would take it, and else its error. */
static int try_checkpoint(struct folder *folder, const struct checkpoint *it, char **name)
{
    struct team alone = solo_team();
    int64_t usable = 0;
    int err = checkpoint_name(folder->name, it->step, name);
    if (!err && (err = try_to_open(*name))) {
        error_show_as_named(*name);
        error_name_file(*name);
        struct error cause = error_take();
        if (it->is_protected && is_damage(err) && !count_usable(folder, &alone, it, 1, &usable) &&
            usable)
            return 0;
        error_restore(&cause);
    }
    return err;
}

static int find_restart(struct peek *peek, struct folder *folder)
{
    struct team alone = solo_team();
    struct error first = {0};
    for (size_t left = folder->count; left--;) {
        const struct checkpoint *it = &folder->checkpoints[left];
        int err = try_checkpoint(folder, it, &peek->name);
        if (!err) {
            peek->restart = it->step;
            return 0;
        }
        free(peek->name);
        peek->name = NULL;
        if (!is_damage(err))
            return err;
        struct error cause = error_take();
        if (it->is_dangling)
            return refuse_dangling(it->step);
        first = first.code ? first : cause;
        put(&peek->passed_over, &it->step, sizeof it->step);
    }
    return first.code ? refuse_all_damaged(&first, START_AFRESH)
                      : folder_check_empty(folder, &alone);
}

static void find_left(struct peek *peek, const struct folder *folder)
{
    int64_t last = -1;
    for_each_file_in (file, folder, ALL_STEPS)
        if (is_committed(file) && file->parsed.step != last &&
            !folder_find(folder, last = file->parsed.step))
            put(&peek->left, &last, sizeof last);
}

static void find_writer(struct peek *peek, const struct run *run)
{
    const struct job *last = record_last_job(&run->record);
    for_each_item (const int64_t, job, run->folder.leases) {
        struct writer it;
        if (*job == run_ended_job(run) || lease_read(&run->folder, *job, &it) ||
            (peek->writer.id && !peek->writer_is_dead))
            continue;
        peek->writer = it;
        peek->writer_is_dead = process_is_dead(&it.process);
        peek->writer_since = last && last->id == *job ? last->at : 0;
    }
    error_forget();
}

/* Sets *highest to that step of the listing. */
static int peek_once(struct peek *peek, const char *name, int64_t *highest)
{
    struct team alone = solo_team();
    struct run run = {.reader = 1};
    struct folder *folder = &run.folder;
    *peek = (struct peek){.restart = -1};
    int err = folder_name(folder, "", name);
    int unlisted = run_list(&run, &alone, run_open(&run, &alone, err, 0, NO_PROBE), NULL);
    if (!unlisted)
        find_left(peek, folder);
    if (!err && (unlisted || find_restart(peek, folder))) {
        error_show_as_named(name);
        peek->refusal = error_take();
    }
    if (!err && unlisted) {
        folder_share(folder, &alone);
        err = folder_scan(folder);
    }
    if (!err && !folder->exists)
        err = fail_in(name, ENOENT, "there is no such folder");
    peek->may_have_local = record_may_have_local(&run.record);
    peek->has_record = run.record.jobs.size;
    peek->has_damaged_record = run.is_damaged;
    peek->is_series = peek->has_record || run.is_damaged || folder->nfiles || folder->leases.size ||
                      peek->refusal.code;
    find_writer(peek, &run);
    *highest = folder_highest(folder, NEVER);
    run_free(&run);
    return err ? err : first_error(buffer_status(&peek->passed_over), buffer_status(&peek->left));
}

/* A job may prune what has just been listed. So a listing whose newest step is not taken must be
 * seen twice. */
int series_peek(struct peek *peek, const char *name)
{
    int64_t highest = -2, before;
    for (int listings = 1;; listings++) {
        before = highest;
        int err = peek_once(peek, name, &highest);
        if (err || (highest >= 0 && peek->restart == highest) || highest == before ||
            listings == MOST_LISTINGS)
            return err;
        peek_free(peek);
    }
}
