/* Starting, awaiting and ending processes. All signals stay blocked, and are taken when it suits.
 */
#include "job.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../common/tool.h"
#include "os/folders.h"
#include "os/process.h"
#include "os/thread.h"

#define GRACE (3 * SECOND)
#define PATIENCE (60 * SECOND) /* with a process that is stuck in the system */

/* Both are real-time signals, of which none is lost. The first has a signal's number as its value,
 * negated if the terminal has sent it. */
#define RELAYED SIGRTMIN
#define ORPHANED (SIGRTMIN + 1)

static sigset_t mask_at_start, defaults;

static void add_signals(sigset_t *set, const int *numbers, size_t count)
{
    while (count--)
        sigaddset(set, numbers[count]);
}

static _Noreturn void relay(pid_t supervisor, const sigset_t *signals)
{
    for (;;) {
        siginfo_t info;
        int status, number = sigwaitinfo(signals, &info);
        if (number == SIGCHLD && waitpid(supervisor, &status, WNOHANG) == supervisor)
            _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
        bool is_from_terminal =
            info.si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);
        if (number > 0 && number != SIGCHLD)
            (void)sigqueue(supervisor, RELAYED,
                           (union sigval){is_from_terminal ? -number : number});
    }
}

bool become_supervisor(void)
{
    static const int passed[] = {SIGTERM, SIGINT,  SIGHUP,  SIGQUIT, SIGUSR1,
                                 SIGUSR2, SIGALRM, SIGXCPU, SIGURG};
    sigset_t relayed, blocked;
    sigemptyset(&relayed);
    for (size_t i = 0; i < sizeof passed / sizeof *passed; i++) {
        struct sigaction now;
        if (!sigaction(passed[i], NULL, &now) && now.sa_handler != SIG_IGN) /* as under nohup */
            sigaddset(&relayed, passed[i]);
    }
    sigaddset(&relayed, SIGCHLD);
    blocked = relayed;
    add_signals(&blocked, (int[]){RELAYED, ORPHANED, SIGPIPE}, 3);
    sigemptyset(&defaults);
    sigaddset(&defaults, SIGXFSZ); /* which the tools ignore */

    pid_t parent = getpid(), child = -1;
    if (signal(SIGCHLD, SIG_DFL) != SIG_ERR && !sigprocmask(SIG_BLOCK, &blocked, &mask_at_start) &&
        (child = fork()) > 0)
        relay(child, &relayed);
    if (child < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) || prctl(PR_SET_PDEATHSIG, ORPHANED))
        return tool_fail("cannot start the supervising process: %s", strerror(errno));
    return getppid() == parent;
}

int command_start(struct command *command, char *const *arguments, const int *output)
{
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    *command = (struct command){0};
    int code = posix_spawnattr_init(&attributes);
    if (code)
        return code;
    if (!(code = posix_spawn_file_actions_init(&actions))) {
        int flags =
            POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | (output ? POSIX_SPAWN_SETPGROUP : 0);
        if (output &&
            !(code = posix_spawn_file_actions_adddup2(&actions, *output, STDOUT_FILENO)) &&
            !(code =
                  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDWR, 0)))
            code = posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, STDERR_FILENO);
        if (!code && !(code = posix_spawnattr_setflags(&attributes, (short)flags)) &&
            !(code = posix_spawnattr_setsigmask(&attributes, &mask_at_start)) &&
            !(code = posix_spawnattr_setsigdefault(&attributes, &defaults)))
            code =
                posix_spawnp(&command->pid, *arguments, &actions, &attributes, arguments, environ);
        posix_spawn_file_actions_destroy(&actions);
    }
    posix_spawnattr_destroy(&attributes);
    return code;
}

/* Gives whether any child is left. */
static bool reap(struct command *command)
{
    int status;
    pid_t ended;
    while ((ended = waitpid(-1, &status, WNOHANG)) > 0)
        if (command && ended == command->pid)
            *command = (struct command){0, status};
    return !ended;
}

static int await_signal(const int *numbers, size_t count, int64_t time, siginfo_t *info)
{
    sigset_t wanted;
    sigemptyset(&wanted);
    add_signals(&wanted, numbers, count);
    return sigtimedwait(&wanted, info, &(struct timespec){time / SECOND, time % SECOND});
}

struct arrival command_await(struct command *command, int64_t time)
{
    siginfo_t info;
    int number = await_signal((int[]){RELAYED, ORPHANED, SIGCHLD}, 3, time, &info);
    reap(command);
    if (number == RELAYED)
        return (struct arrival){abs(info.si_value.sival_int),
                                .is_delivered = info.si_value.sival_int < 0};
    return (struct arrival){number == ORPHANED ? SIGKILL : 0, .means_to_quit = number == ORPHANED};
}

struct ending_of_job {
    int signal;
    struct buffer asked; /* pid_t: the children that have had the polite signal */
};

/* Only children get signals, since their numbers cannot pass to strangers before they are reaped.
 * Their own children become the supervisor's in turn. */
static int signal_if_child(const char *name, enum entry_type type, void *context)
{
    struct ending_of_job *it = context;
    pid_t pid = (pid_t)strtol(name, NULL, 10);
    (void)type;
    if (pid <= 0 || process_parent(pid) != getpid())
        return 0;
    for_each_item (const pid_t, asked, it->asked)
        if (*asked == pid && it->signal == SIGTERM)
            return 0;
    put(&it->asked, &pid, sizeof pid);
    /* What they fail to end is told of below. */
    (void)kill(pid, it->signal);
    (void)kill(pid, SIGCONT);
    return 0;
}

bool end_descendants(struct command *command)
{
    struct ending_of_job it = {0};
    int64_t start = read_clock(CLOCK_MONOTONIC), waited = 0;
    bool has_any;
    for (; (has_any = reap(command)) && waited < PATIENCE;
         waited = read_clock(CLOCK_MONOTONIC) - start) {
        it.signal = waited < GRACE ? SIGTERM : SIGKILL;
        if (folder_visit("/proc", signal_if_child, &it))
            error_forget();
        await_signal((int[]){SIGCHLD}, 1, SECOND / 10, NULL);
    }
    buffer_free(&it.asked);
    return !has_any;
}

struct status_text status_in_words(int status)
{
    struct status_text it;
    if (WIFEXITED(status))
        (void)snprintf(it.text, sizeof it.text, "exit status %d", WEXITSTATUS(status));
    else
        (void)snprintf(it.text, sizeof it.text, "signal %d (%s)", WTERMSIG(status),
                       strsignal(WTERMSIG(status)));
    return it;
}
