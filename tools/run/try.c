/* One try: starting the command, watching it, and ending all that it has started. */
#include "supervisor.h"

#include <signal.h>
#include <stdio.h>

#include "../common/names.h"
#include "../common/tool.h"
#include "input.h"
#include "os/thread.h"
#include "series/schedule.h"

/* Without --hang. A limit that has ended a job counts as a step, so the next is far longer. */
enum { STEPS_PER_HANG = 10 };
#define LEAST_HANG (600 * SECOND)
#define LEAST_HANG_OUTSIDE (3600 * SECOND) /* before the job's first step, and after its close */

/* A heartbeat may be so old when it is read. */
#define BEAT_DELAY (SECOND / 2)

#define LONGEST_LOOK (2 * SECOND)

bool command_is(const struct supervisor *it, const char *program)
{
    return !strncmp(path_base(*it->arguments), program, strlen(program));
}

static bool asks_to_end(int signal)
{
    return signal == SIGTERM || signal == SIGINT || signal == SIGHUP || signal == SIGQUIT;
}

static void pass_on(const struct supervisor *it, const struct command *command, int signal)
{
    tool_note("passing on signal %d (%s)", signal, strsignal(signal));
    /* srun would answer these by killing its tasks, which may be saving a checkpoint. */
    if (!(asks_to_end(signal) && it->slurm.job && command_is(it, "srun") &&
          slurm_signal_tasks(&it->slurm, signal)))
        (void)kill(command->pid, signal); /* it is a child that has not been reaped */
}

void attend(struct supervisor *it, struct command *command, int64_t time)
{
    struct arrival arrival = command_await(command, time);
    it->had_signal |= arrival.signal != 0;
    it->is_orphaned |= arrival.means_to_quit;
    if (!it->end_signal && (asks_to_end(arrival.signal) || arrival.means_to_quit))
        it->end_signal = arrival.signal;
    if (arrival.signal && !arrival.is_delivered && !arrival.means_to_quit && command &&
        command->pid)
        pass_on(it, command, arrival.signal);
}

static bool seems_short(const struct supervisor *it, int parts)
{
    int64_t end = min64(it->slurm.end, NEVER / SECOND / 2) * SECOND;
    return end && read_clock(CLOCK_REALTIME) >=
                      end - margin_before_end(end - it->started * SECOND) / parts;
}

/* A suspension or an administrator may have moved the end. */
bool is_time_short(struct supervisor *it, int parts)
{
    if (seems_short(it, parts))
        slurm_update(&it->slurm);
    return seems_short(it, parts);
}

static int64_t hang_limit(const struct supervisor *it)
{
    bool is_stepping = it->watch.writer.id && it->watch.note.end == UNKNOWN_END;
    return it->hang ? it->hang
                    : max64(STEPS_PER_HANG * it->longest_step,
                            is_stepping ? LEAST_HANG : LEAST_HANG_OUTSIDE);
}

/* Time in which sionrun was suspended, as with its job, is not counted. */
static enum stop watch_command(struct supervisor *it, struct command *command)
{
    int64_t quiet = 0, last = read_clock(CLOCK_MONOTONIC);
    while (command->pid && !it->is_orphaned) {
        int64_t look = max64(SECOND / 50, min64(hang_limit(it) / 16, LONGEST_LOOK));
        attend(it, command, look);
        int64_t now = read_clock(CLOCK_MONOTONIC);
        quiet += min64(now - last, 2 * look);
        last = now;
        if (!command->pid)
            break;
        bool has_called = watch_sees_call(&it->watch),
             hangs = !has_called && quiet > hang_limit(it) + BEAT_DELAY;
        if (has_called || hangs)
            it->longest_step = max64(it->longest_step, quiet);
        if (hangs) {
            tool_note("try %d hangs: it has made no call of the series for %.1f s; ending it",
                      it->tries, (double)quiet / SECOND);
            return FOR_HANGING;
        }
        quiet = has_called ? 0 : quiet;
        if (it->watch.note.end == UNKNOWN_END && is_time_short(it, 2)) {
            tool_note("the time is up, and try %d has not stopped; ending it", it->tries);
            return FOR_TIME;
        }
    }
    return BY_ITSELF;
}

static bool start(struct supervisor *it, struct command *command)
{
    char value[48];
    (void)snprintf(value, sizeof value, LAUNCH_VALUE, it->watch.launch, ++it->tries);
    if (!succeeds(it->folder, watch_begin_try(&it->watch)))
        return tool_fail("%s", error_last_raw());
    if (!input_renew())
        return false;
    if (it->slurm.nodes)
        tool_note("try %d: starting %s on %d node%s", it->tries, *it->arguments, it->slurm.nodes,
                  it->slurm.nodes == 1 ? "" : "s");
    else
        tool_note("try %d: starting %s", it->tries, *it->arguments);
    int code =
        setenv(LAUNCH_VARIABLE, value, true) ? errno : command_start(command, it->arguments, NULL);
    (void)unsetenv(LAUNCH_VARIABLE);
    return !code || tool_fail("cannot start %s: %s", *it->arguments, strerror(code));
}

struct try run_try(struct supervisor *it)
{
    struct command command = {0};
    if (!start(it, &command))
        return (struct try){.stop = NOT_STARTED};
    struct try try = {.stop = watch_command(it, &command)};
    /* What a job that has finished leaves running, such as an upload, is meant to go on. */
    if (!command.pid && !command.status && (try.outcome = watch_end_try(&it->watch)).end == CLOSED)
        return try;
    if (!end_descendants(&command))
        tool_note("warning: some processes of try %d do not end", it->tries);
    try.status = command.pid ? SIGKILL : command.status;
    try.outcome = watch_end_try(&it->watch);
    return try;
}
