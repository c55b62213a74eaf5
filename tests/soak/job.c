/* The program that the ranks run, its mishaps, and the part of the batch system. */
#include "job.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../series/levels.h"
#include "../support/fault.h"
#include "clock.h"
#include "history.h"

enum { PATIENCE_IN_SECONDS = 60, POLL_IN_MICROSECONDS = 500 };

/* In a rank's process. */
static struct job *own_job;
static struct log *own_log;
static _Thread_local bool is_program;
static atomic_int phase, calls;

int open_in_team(const struct task *task, const char *folder, const char *mode)
{
    return open_in_processes(own_job->meeting, task->rank, folder, mode);
}

static void count_call(const char *call, int synced)
{
    (void)synced;
    const struct plan *plan = &own_job->plan;
    if (is_program == plan->counts_copies || phase < plan->phase)
        return;
    int since = ++calls - plan->nth;
    if (plan->mishap == DISK_FILLS)
        fault_fill_disk(since >= 0 && since < plan->full_for);
    if (plan->mishap == DISK_FILLS && since == plan->full_for)
        own_job->room_after = phase;
    if (since != 0)
        return;
    tell("  it happens at %s", call);
    own_job->met_mishap = true;
    if (plan->mishap == IS_KILLED || plan->mishap == IS_STOPPED)
        raise(plan->mishap == IS_KILLED ? SIGKILL : SIGSTOP);
    while (plan->mishap == STANDS_STILL && !own_job->may_go_on)
        usleep(POLL_IN_MICROSECONDS);
}

static bool note(enum progress *call, bool has_succeeded)
{
    if (!has_succeeded && !own_log->cause)
        own_log->cause = sion_last_cause();
    *call = has_succeeded ? HAS_SUCCEEDED : HAS_FAILED;
    return has_succeeded;
}

static bool restart(const struct task *task, int run)
{
    sion_int64 step;
    int sid;
    phase = IN_RESTART;
    own_log->restart = UNDER_WAY;
    while ((sid = sion_series_restart(run, &step)) >= 0) {
        struct restore read = {(int)step, read_state(task, sid)};
        if (read.state > 0 && own_job->plan.rejects && !own_log->rejected.state) {
            own_log->rejected = read;
            CHECK(!is_last(task) || sion_reject(sid, "the plan says so"));
            CHECK(!sion_series_end(run, sid));
        } else if (sion_series_end(run, sid)) {
            CHECK(read.state > 0);
            own_log->restored = read;
            break;
        }
    }
    if (task->rank == 0 && sid >= 0)
        tell("  restored step %d with state %d", own_log->restored.step, own_log->restored.state);
    return note(&own_log->restart, sid != -1);
}

/* A failed save does not end the job, so that the later ones show what it has left. */
static void save(const struct task *task, int run, int step)
{
    const struct plan *plan = &own_job->plan;
    struct save *save = &own_log->saves[own_log->nsaves];
    *save =
        (struct save){step, plan->number * STATES_PER_JOB + own_log->nsaves, .begin = UNDER_WAY};
    phase = phase_of_begin(own_log->nsaves++);
    if (task->rank == 0)
        tell("  saves step %d with state %d", step, save->state);
    if (plan->asks_if_due)
        sion_series_due(run);
    int sid = sion_series_begin(run, step);
    if (note(&save->begin, sid >= 0)) {
        write_state(task, sid, save->state);
        phase++;
        save->end = UNDER_WAY;
        bool has_ended = sion_series_end(run, sid);
        /* For the model, the end of a checkpoint in the background lasts until its commit. */
        for (int i = 0; has_ended && plan->has_background && plan->asks_if_due && i < 5; i++)
            sion_series_due(run);
        save->has_failed_late = !note(&save->end, has_ended && finish_background()) && has_ended;
        if (save->has_failed_late)
            REQUIRE(sion_series_begin(run, step) == -1); /* the next one goes ahead */
    }
}

static void work(const struct task *task, int run)
{
    const struct plan *plan = &own_job->plan;
    int step = own_log->restored.step;
    for (int i = 0; i < plan->nsaves; i++) {
        step = step + plan->strides[i] < 0 ? 0 : step + plan->strides[i];
        save(task, run, step);
        set_clock_error(plan->clock_errors[i + 1] * (task->rank % 2 ? -1 : 1));
    }
}

static _Noreturn void be_rank(struct job *job, int rank)
{
    const struct plan *plan = &job->plan;
    const struct task task = {.rank = rank, .size = plan->ranks};
    own_job = job;
    own_log = &job->logs[rank];
    is_program = true;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    print_into_story();
    report_checks_to(NULL);
    move_to_node(node_of_rank(plan, rank));
    setenv("SLURM_JOB_ID", path_of("%d", plan->batch).text, 1);
    setenv("SLURM_RESTART_COUNT", path_of("%d", plan->requeues).text, 1);
    set_clock_error(plan->clock_errors[0]);
    struct path mode = path_of("%s%s", plan->is_local ? "local=.," : "", words_of(plan).text);
    REQUIRE(chdir(path_of("node%d", node_of_rank(plan, rank)).text) == 0);
    if (plan->mishap > EXITS_UNCLOSED && rank == plan->victim)
        fault_observe(count_call);

    own_log->open = UNDER_WAY;
    int run =
        open_series(&task, plan->setting.has_folder_on_nodes ? FOLDER : "../" FOLDER, mode.text);
    if (note(&own_log->open, run >= 0)) {
        if (restart(&task, run))
            work(&task, run);
        if (plan->mishap == EXITS_UNCLOSED)
            exit(EXIT_SUCCESS);
        phase = phase_of_begin(own_log->nsaves);
        own_log->close = UNDER_WAY;
        note(&own_log->close, sion_series_close(run));
    }
    _exit(EXIT_SUCCESS);
}

/* Returns once all that still run have stopped or died. */
static void halt_ranks(struct job *job, int signal)
{
    for (int rank = 0; rank < job->plan.ranks; rank++)
        if (job->ranks[rank])
            CHECK_EQ(kill(job->ranks[rank], signal), 0);
    for (int rank = 0; rank < job->plan.ranks; rank++) {
        siginfo_t news;
        int until = signal == SIGKILL ? WEXITED : WEXITED | WSTOPPED | WNOWAIT;
        if (job->ranks[rank])
            CHECK_EQ(waitid(P_PID, job->ranks[rank], &news, until), 0);
        if (signal == SIGKILL)
            job->ranks[rank] = 0;
    }
    job->has_ended = signal == SIGKILL;
}

/* Takes note of the ranks that have ended. As a launcher does, it kills the job for a dead one. */
static void reap_ranks(struct job *job)
{
    bool runs = false, has_lost_one = false;
    for (int rank = 0; rank < job->plan.ranks; rank++) {
        int status;
        if (job->ranks[rank] && waitpid(job->ranks[rank], &status, WNOHANG) > 0) {
            bool is_planned = job->plan.mishap == IS_KILLED && rank == job->plan.victim &&
                              WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
            demand(!status || is_planned, "rank %d has crashed, with status %#x", rank, status);
            has_lost_one |= status != 0;
            job->ranks[rank] = 0;
        }
        runs |= job->ranks[rank] != 0;
    }
    if (has_lost_one || !runs)
        halt_ranks(job, SIGKILL);
}

static void watch(struct job *job)
{
    enum mishap mishap = job->plan.mishap;
    bool halts = !job->may_go_on && (mishap == IS_STOPPED || mishap == STANDS_STILL);
    time_t deadline = time(NULL) + PATIENCE_IN_SECONDS;
    while (!job->has_ended && !(halts && job->met_mishap)) {
        usleep(POLL_IN_MICROSECONDS);
        reap_ranks(job);
        if (!demand(time(NULL) < deadline, "job %d hangs", job->plan.number))
            halt_ranks(job, SIGKILL);
    }
    if (!job->has_ended && mishap == IS_STOPPED) {
        siginfo_t news;
        pid_t victim = job->ranks[job->plan.victim];
        CHECK(!victim || !waitid(P_PID, victim, &news, WEXITED | WSTOPPED | WNOWAIT));
        halt_ranks(job, SIGSTOP);
    }
}

struct job *launch_job(const struct plan *plan)
{
    struct job *job =
        mmap(NULL, sizeof *job, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    REQUIRE(job != MAP_FAILED);
    job->plan = *plan;
    job->room_after = INT_MAX;
    job->meeting = new_meeting(plan->ranks);
    tell_plan(plan);
    count_event(A_JOB, true);
    for (int rank = 0; rank < plan->ranks; rank++) {
        pid_t child = fork();
        REQUIRE(child >= 0);
        if (child == 0)
            be_rank(job, rank);
        job->ranks[rank] = child;
    }
    watch(job);
    return job;
}

void resume_job(struct job *job)
{
    tell("\nJob %d goes on", job->plan.number);
    job->may_go_on = true;
    for (int rank = 0; rank < job->plan.ranks; rank++)
        if (job->ranks[rank])
            CHECK_EQ(kill(job->ranks[rank], SIGCONT), 0);
    watch(job);
}

void free_job(struct job *job)
{
    halt_ranks(job, SIGKILL);
    free_meeting(job->meeting);
    CHECK_EQ(munmap(job, sizeof *job), 0);
}

/* Rises with each step of a rank's work. */
static int distance_of(const struct log *log)
{
    int distance = (int)(log->open + log->restart + log->close) + (log->rejected.state > 0);
    for (int i = 0; i < log->nsaves; i++)
        distance += (int)(log->saves[i].begin + log->saves[i].end);
    return distance;
}

const struct log *log_of(const struct job *job)
{
    const struct log *furthest = job->logs;
    for (int rank = 1; rank < job->plan.ranks; rank++)
        if (distance_of(&job->logs[rank]) > distance_of(furthest))
            furthest = &job->logs[rank];
    return furthest;
}
