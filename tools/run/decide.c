/* What follows a try: another, the end, or a rescue and a requeue. */
#include "supervisor.h"

#include <signal.h>
#include <unistd.h>

#include "../common/names.h"
#include "../common/tool.h"
#include "os/thread.h"
#include "rescue.h"

/* Slurm's default for giving up a silent node is 5 minutes. */
#define LONGEST_OUTAGE (900 * SECOND)

enum verdict { TRY_AGAIN, FINISHED, REQUEUE, GIVE_UP };

struct history {
    int64_t newest; /* the highest step that any try has committed, or -1 */
    int futile;     /* tries in a row that have committed nothing new */
    bool has_advanced, needs_rescue;
};

static bool clear_leases(struct supervisor *it)
{
    return succeeds(it->folder, watch_clear_leases(&it->watch)) ||
           tool_fail("%s", error_last_raw());
}

/* After a failure, which a node's crash may have caused. */
static void await_nodes(struct supervisor *it)
{
    int before = it->slurm.nodes;
    int64_t start = read_clock(CLOCK_MONOTONIC);
    for (bool has_told = false;
         before > 1 && slurm_update(&it->slurm) && !slurm_nodes_answer(&it->slurm);
         has_told = true) {
        if (!has_told)
            tool_note("some nodes do not answer; waiting for Slurm to notice");
        attend(it, NULL, 2 * SECOND);
        if (it->end_signal || is_time_short(it, 1) ||
            read_clock(CLOCK_MONOTONIC) - start > LONGEST_OUTAGE)
            break;
    }
    if (before == 1)
        slurm_update(&it->slurm);
    if (it->slurm.nodes < before)
        tool_note("%d of %d nodes are left", it->slurm.nodes, before);
}

static void put_word(struct buffer *arguments, const char *word)
{
    put(arguments, (const void *)&word, sizeof word);
}

/* The rescuers are started as the job's own ranks were, since that is known to work. */
static void put_launcher(const struct supervisor *it, struct buffer *arguments)
{
    if (!rescue_has_mpi || it->slurm.nodes_at_start < 2)
        return;
    if (command_is(it, "mpirun") || command_is(it, "mpiexec")) {
        put_word(arguments, *it->arguments);
        return;
    }
    slurm_put_launcher(&it->slurm, arguments);
    for (char **word = it->arguments; command_is(it, "srun") && *word; word++)
        if (!strncmp(*word, "--mpi=", strlen("--mpi=")))
            put_word(arguments, *word);
}

static bool rescue_newest(struct supervisor *it)
{
    struct buffer arguments = {0};
    struct command command = {0};
    char self[PATH_MAX] = "";
    tool_note("rescuing the newest checkpoint from the nodes' disks");
    if (!clear_leases(it))
        return false;
    put_launcher(it, &arguments);
    const char *words[] = {self, "--rescue", it->watch.folder.path, NULL};
    put(&arguments, (const void *)words, sizeof words);
    int code = arguments.failed ? ENOMEM
               : readlink("/proc/self/exe", self, sizeof self - 1) < 0
                   ? errno
                   : command_start(&command, (char *const *)arguments.data, NULL);
    buffer_free(&arguments);
    if (code) {
        tool_note("cannot start the rescue: %s", strerror(code));
        return false;
    }
    /* Slurm's signal at the time limit leaves it some more seconds, so that is not passed on. */
    while (command.pid && !it->is_orphaned && it->end_signal != SIGINT)
        it->is_orphaned = command_await(&command, SECOND).means_to_quit;
    bool is_rescued = !command.pid && !command.status;
    if (!is_rescued)
        end_descendants(&command);
    return is_rescued;
}

static void note_progress(struct history *history, const struct outcome *outcome)
{
    bool is_new = outcome->newest > max64(history->newest, outcome->from);
    history->newest = max64(history->newest, outcome->newest);
    history->futile = is_new ? 0 : history->futile + 1;
    history->has_advanced |= is_new;
    history->needs_rescue = outcome->may_have_local;
}

static void tell_of_end(const struct supervisor *it, const struct try *try,
                        const struct history *history)
{
    const struct outcome *outcome = &try->outcome;
    const char *how = try->stop != BY_ITSELF ? "has been ended"
                      : outcome->is_refused  ? "has been refused by the series"
                      : outcome->end == STOPPED && outcome->has_opened
                          ? "has stopped before the run's end"
                      : try->status || outcome->end == FAILED ? "has failed"
                                                              : "has not closed the series";
    if (history->futile)
        tool_note("try %d %s, with %s; it has committed nothing new", it->tries, how,
                  status_in_words(try->status).text);
    else
        tool_note("try %d %s, with %s; it has committed step %" PRId64, it->tries, how,
                  status_in_words(try->status).text, outcome->newest);
}

static enum verdict give_up(const char *reason)
{
    tool_note("giving up: %s", reason);
    return GIVE_UP;
}

/* A job that has gained nothing would be requeued for ever. */
static enum verdict requeue_if_useful(const struct supervisor *it, const struct history *history)
{
    return history->has_advanced || slurm_has_lost_nodes(&it->slurm)
               ? REQUEUE
               : give_up("the job's time is over, and it has committed nothing new");
}

static enum verdict judge(struct supervisor *it, const struct try *try, struct history *history)
{
    const struct outcome *outcome = &try->outcome;
    bool has_ended_well = try->stop == BY_ITSELF && !try->status && !outcome->is_refused;
    bool has_stopped = outcome->has_opened && outcome->end == STOPPED;
    if (try->stop == NOT_STARTED || it->is_orphaned)
        return GIVE_UP;
    if (has_ended_well && outcome->end == CLOSED)
        return FINISHED;
    if (has_ended_well && !outcome->has_opened)
        return give_up("the command has ended without writing to a series in this folder");
    note_progress(history, outcome);
    tell_of_end(it, try, history);
    attend(it, NULL, 0);
    if (!it->end_signal && !has_stopped && try->stop != FOR_TIME)
        await_nodes(it);

    /* Slurm sends TERM at the time limit too. After a preemption it requeues by itself. */
    if (it->end_signal && !(it->end_signal == SIGTERM && is_time_short(it, 4)))
        return give_up("a signal has asked for the end");
    if (it->slurm.job && (has_stopped || is_time_short(it, 1)) && !outcome->is_refused)
        return requeue_if_useful(it, history);
    if (has_stopped && it->had_signal && !outcome->is_unwarned)
        return give_up("a signal has announced the job's end");
    if (!outcome->is_refused && history->futile < it->most_tries)
        return TRY_AGAIN;
    if (slurm_has_lost_nodes(&it->slurm)) {
        tool_note("the run does not go on with the nodes that are left");
        return REQUEUE;
    }
    if (outcome->is_refused)
        return give_up("another try would be refused too");
    tool_note("giving up: %d tr%s committed nothing new", history->futile,
              history->futile == 1 ? "y has" : "ies in a row have");
    return GIVE_UP;
}

int supervise(struct supervisor *it)
{
    struct history history = {.newest = -1};
    enum verdict verdict = TRY_AGAIN;
    it->started = read_clock(CLOCK_REALTIME) / SECOND;
    slurm_begin(&it->slurm);
    while (verdict == TRY_AGAIN) {
        if (!clear_leases(it))
            return EXIT_FAILURE;
        attend(it, NULL, 0);
        struct try try = it->end_signal ? (struct try){.stop = NOT_STARTED} : run_try(it);
        verdict = judge(it, &try, &history);
    }
    if (verdict == FINISHED) {
        tool_note("the run is finished");
        return EXIT_SUCCESS;
    }
    if (history.needs_rescue && !it->is_orphaned && it->end_signal != SIGINT)
        history.needs_rescue = !rescue_newest(it);
    else if (!it->is_orphaned && it->watch.writer.id)
        clear_leases(it); /* so that the next job need not wait */
    if (history.needs_rescue)
        tool_note("warning: the newest checkpoints may be only on the nodes' disks; see --rescue");
    if (verdict == GIVE_UP)
        return it->end_signal ? 128 + it->end_signal : EXIT_FAILURE;
    tool_note("requeuing job %s", it->slurm.name);
    watch_end(&it->watch); /* Slurm may kill this process at any time from here on */
    return slurm_requeue(&it->slurm) ||
                   tool_fail("scontrol cannot requeue the job; submit it again")
               ? EXIT_SUCCESS
               : EXIT_FAILURE;
}
