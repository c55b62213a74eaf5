/* Making, watching and taking away leases, and the thread of the heartbeat. */
#include "series/lease.h"

#include <stdio.h>

#include "fileset/replace.h"
#include "os/folders.h"
#include "os/text_file.h"
#include "os/thread.h"
#include "os/wakeup.h"

/* No beat is shorter than the one before, so each can be written over the last. */
#define BEAT "beat %" PRId64 "\nlease %" PRId64 "\nprocess %" PRId64 " %" PRId64 " "
#define PROGRESS(step) "calls %" PRId64 "\nfrom " step " newest " step "\n"
enum { BEAT_ROOM = 480 };

#define LONGEST_LEASE (10 * 366 * 86400 * SECOND)

/* A job is taken for silent only after so many of its beats have not come. */
enum { MISSED_BEATS = 3 };

static int64_t beat_interval(int64_t lease)
{
    return min64(lease / (MISSED_BEATS + 1), SECOND / 2);
}

static const char *print_beat(const struct writer *it, char text[BEAT_ROOM])
{
    const struct process_name *process = &it->process;
    const struct progress_of_job *progress = &it->progress;
    (void)snprintf(text, BEAT_ROOM,
                   BEAT "%s %" PRId64 "\nhost %s\nlaunch " ID "\n" PROGRESS("%20" PRId64), it->beat,
                   it->lease, process->pid, process->started, process->boot, process->space,
                   process->host, it->launch, progress->calls, progress->from, progress->newest);
    return text;
}

int lease_read(const struct folder *folder, int64_t job, struct writer *writer)
{
    char *path;
    struct buffer text = {0};
    struct writer it = {.id = job};
    struct process_name *process = &it.process;
    int err = print_new(&path, "%s/" LEASE ID "/" HEARTBEAT, folder->path, job);
    if (!err)
        err = unless(EILSEQ, text_load(path, MiB, &text));
    /* After a loss of power the file may hold anything. Its job is then a silent one. */
    const char *beat = err || !text.data ? "" : text.data;
    int64_t calls = 0, from = -1, newest = -1;
    bool is_sound =
        /* NOLINTNEXTLINE(cert-err34-c): the numbers are only compared, but for the lease */
        sscanf(beat, BEAT "%39s %" SCNd64 " host %64s launch %" SCNx64 " " PROGRESS("%" SCNd64),
               &it.beat, &it.lease, &process->pid, &process->started, process->boot,
               &process->space, process->host, (uint64_t *)&it.launch, &calls, &from, &newest) >= 7;
    it.progress = (struct progress_of_job){calls, from, newest};
    *writer = is_sound && it.lease > 0 && it.lease <= LONGEST_LEASE
                  ? it
                  : (struct writer){job, .lease = DEFAULT_LEASE, .process.host = "-"};
    buffer_free(&text);
    free(path);
    return err == -ENOTDIR || err == -ESTALE ? (error_pending()->code = -ENOENT) : err;
}

static int rename_in(const struct folder *folder, const char *from, int64_t from_job,
                     const char *to, int64_t to_job)
{
    char *old, *new = NULL;
    int err = print_new(&old, "%s/%s" ID, folder->path, from, from_job);
    if (!err && !(err = print_new(&new, "%s/%s" ID, folder->path, to, to_job)))
        err = path_rename(old, new);
    free(old);
    free(new);
    return err;
}

/* What cannot be removed under a scratch name is in nobody's way. */
static void remove_scratch(const struct folder *folder, int64_t job)
{
    struct error cause = error_take();
    char *path;
    if (!print_new(&path, "%s/" SCRATCH ID, folder->path, job))
        (void)folder_remove_flat(path);
    free(path);
    error_restore(&cause);
}

int lease_make(const struct folder *folder, const struct writer *writer)
{
    char *path, *heartbeat = NULL, text[BEAT_ROOM];
    int err = print_new(&path, "%s/" SCRATCH ID, folder->path, writer->id);
    if (!err && !(err = folder_make(path, 0777)) &&
        !(err = print_new(&heartbeat, "%s/" HEARTBEAT, path)) && !(err = path_remove(heartbeat)) &&
        !(err = text_create(heartbeat, print_beat(writer, text), false)))
        err = rename_in(folder, SCRATCH, writer->id, LEASE, writer->id);
    if (err)
        remove_scratch(folder, writer->id);
    free(path);
    free(heartbeat);
    return err;
}

int lease_pass_on(const struct folder *folder, int64_t from, int64_t to)
{
    int err = rename_in(folder, LEASE, from, LEASE, to);
    /* Anew, since a cleaner of /tmp takes old files. */
    if (!err && !(err = path_remove(folder->permit)))
        err = text_create(folder->permit, "", false);
    return err;
}

int lease_remove(const struct folder *folder, int64_t job)
{
    remove_scratch(folder, job);
    int err = unless(ENOENT, rename_in(folder, LEASE, job, SCRATCH, job));
    remove_scratch(folder, job);
    return err;
}

static int refuse_beside(const struct writer *other)
{
    return fail(EBUSY,
                "another job is writing to this run: process %" PRId64 " on %s; wait until it has "
                "ended, or give this job a folder of its own",
                other->process.pid, other->process.host);
}

static void tell_of_wait(const struct folder *folder, const struct writer *other, int64_t patience)
{
    warn(ROOT, folder->name,
         "process %" PRId64
         " on %s has not closed the run, and is silent; this job takes its place "
         "if it stays so for %.0f s, which lease=DURATION can shorten",
         other->process.pid, other->process.host, (double)patience / SECOND);
}

/* Returns once the other job has ended or has been silent for long enough. A beat refuses this one,
 * but not within the time of `grace`. Time is counted in naps, so no clock can shorten it. */
static int outlast(struct lease *lease, const struct folder *folder, const struct bid *bid,
                   int64_t job, int64_t grace)
{
    struct writer first, now;
    int err = lease_read(folder, job, &first);
    int64_t patience =
        bid->lease ? max64(bid->lease, MISSED_BEATS * beat_interval(first.lease)) : first.lease;
    bool has_told = bid->quiet;
    if (!err && first.launch && first.launch == bid->ended_launch)
        patience = 0;
    for (int64_t waited = 0, pause = 0; !err && !process_is_dead(&first.process); waited += pause) {
        if (!has_told && waited > 2 * SECOND && (has_told = true))
            tell_of_wait(folder, &first, patience);
        if ((err = lease_read(folder, job, &now)))
            break;
        if (now.beat != first.beat && waited >= grace)
            return refuse_beside(&now);
        if (now.beat == first.beat && waited >= patience)
            return lease->has_replaced = true, 0;
        back_off(&pause, min64(patience / 8, SECOND / 10));
    }
    return unless(ENOENT, err);
}

/* Two jobs may have made their leases at the same moment. Then the one with the higher ID gives
 * way, and the other allows it time for that. */
static int replace_others(struct lease *lease, const struct folder *folder, const struct bid *bid,
                          bool *has_removed)
{
    int err = 0;
    for_each_item (const int64_t, job, folder->leases) {
        if (err || *job == bid->job)
            continue;
        int64_t grace = lease->is_held && *job > bid->job ? SECOND + SECOND / 2 : 0;
        if (*job == bid->ended_job || !(err = outlast(lease, folder, bid, *job, grace)))
            err = lease_remove(folder, *job);
        *has_removed = true;
    }
    return err;
}

static void copy_progress(struct writer *writer, const struct lease *lease)
{
    const struct progress_of_job *now = lease->progress;
    if (now)
        writer->progress = (struct progress_of_job){now->calls, now->from, now->newest};
}

static void *keep_beating(void *argument)
{
    struct lease *lease = argument;
    struct writer self = lease->self;
    for (;;) {
        char text[BEAT_ROOM];
        wakeup_await(lease->wakeup, beat_interval(self.lease));
        if (lease->is_ending)
            return NULL;
        int64_t time = read_clock(CLOCK_MONOTONIC);
        self.beat = ++lease->begun_beats;
        copy_progress(&self, lease);
        int err = text_overwrite(lease->heartbeat, print_beat(&self, text));
        error_forget(); /* the next beat may get through, and the job's own writes will tell */
        lease->is_replaced = (err == -ENOENT || err == -ESTALE) && path_exists(lease->record);
        if (!err)
            lease->confirmed_at = time;
        lease->ended_beats = self.beat;
    }
}

static int start_beating(struct lease *lease, const struct folder *folder)
{
    int err = print_new(&lease->heartbeat, "%s", folder->permit);
    if (!err && !(err = folder_path_of(folder, RECORD, &lease->record)) &&
        !(err = wakeup_open(&lease->wakeup)) &&
        (err = thread_start(&lease->thread, keep_beating, lease)))
        wakeup_close(lease->wakeup);
    lease->is_held = !err;
    return err;
}

int lease_take(struct lease *lease, struct folder *folder, const struct bid *bid)
{
    *lease = (struct lease){
        .self = {bid->job, .lease = bid->lease ? bid->lease : DEFAULT_LEASE, .launch = bid->launch},
        .progress = bid->progress};
    copy_progress(&lease->self, lease);
    int err = replace_others(lease, folder, bid, &(bool){false});
    if (err || (err = process_name_self(&lease->self.process)))
        return err;
    lease->confirmed_at = read_clock(CLOCK_MONOTONIC);
    if ((err = lease_make(folder, &lease->self)))
        return err;
    if ((err = start_beating(lease, folder))) {
        lease_forget(lease);
        (void)lease_remove(folder, bid->job); /* the first error is the one to report */
    }
    for (bool has_removed = true; !err && has_removed;) {
        has_removed = false;
        if (!(err = folder_scan(folder)))
            err = replace_others(lease, folder, bid, &has_removed);
    }
    return err;
}

int lease_confirm(struct lease *lease)
{
    /* Nobody replaces a job whose last beat is that young. */
    int64_t safe = (MISSED_BEATS - 1) * beat_interval(lease->self.lease);
    if (read_clock(CLOCK_MONOTONIC) - lease->confirmed_at > safe) {
        int64_t wanted = lease->begun_beats + 1;
        wakeup_send(lease->wakeup);
        for (int64_t waited = 0, pause = 0; lease->ended_beats < wanted && waited < SECOND / 4;
             waited += pause)
            back_off(&pause, SECOND / 100);
    }
    return lease->is_replaced ? check_permit(lease->heartbeat) : 0;
}

void lease_beat_now(struct lease *lease)
{
    if (lease->is_held)
        wakeup_send(lease->wakeup);
}

void lease_forget(struct lease *lease)
{
    if (lease->is_held)
        wakeup_close(lease->wakeup);
    free(lease->heartbeat);
    free(lease->record);
    lease->heartbeat = lease->record = NULL;
    lease->is_held = false;
}

int lease_release(struct lease *lease, const struct folder *folder)
{
    if (!lease->is_held)
        return 0;
    lease->is_ending = true;
    wakeup_send(lease->wakeup);
    (void)pthread_join(lease->thread, NULL); /* it is joinable, so this works */
    lease_forget(lease);
    return lease_remove(folder, lease->self.id);
}
