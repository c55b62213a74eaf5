/* The handler of the signals that a series watches. */
#include "series/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "container/handles.h"
#include "os/thread.h"

enum { SIGNALS = 64 };

/* A launcher may pass one request on by several routes, so arrivals that are closer count once. */
#define APART (SECOND / 2)
enum { FATAL_REQUEST = 3 };

static struct {
    atomic_uint arrivals;
    int watchers;
    struct sigaction before;
} watched[SIGNALS];

/* The requests to end since the program's last sign of life. */
static atomic_int requests, works;
static _Atomic int64_t last_request;

static bool asks_to_end(int number)
{
    return number == SIGTERM || number == SIGINT || number == SIGHUP || number == SIGQUIT;
}

static void count_request(int number)
{
    static const char notice[] =
        "SION_WARNING: the program has had a signal to end, and is still in "
        "its step; one more ends it without a checkpoint\n";
    int64_t time = read_clock(CLOCK_MONOTONIC);
    if (works || (requests && time - last_request < APART))
        return;
    last_request = time;
    int count = ++requests;
    if (count == FATAL_REQUEST - 1)
        (void)!write(STDERR_FILENO, notice, sizeof notice - 1);
    if (count >= FATAL_REQUEST && signal(number, SIG_DFL) != SIG_ERR)
        (void)raise(number); /* it arrives when this handler returns */
}

static void count_arrival(int number)
{
    int code = errno;
    watched[number].arrivals++;
    if (asks_to_end(number))
        count_request(number);
    errno = code;
}

void signals_note_step(void)
{
    requests = 0;
}

void signals_note_work(bool is_under_way)
{
    works += is_under_way ? 1 : -1;
    requests = 0;
}

static bool is_ours(const struct sigaction *action)
{
    return action->sa_handler == count_arrival;
}

bool signal_is_free(int number)
{
    struct sigaction now;
    return !sigaction(number, NULL, &now) && (now.sa_handler == SIG_DFL || is_ours(&now));
}

int signal_watch(int number)
{
    struct sigaction action = {.sa_handler = count_arrival, .sa_flags = SA_RESTART}, before;
    sigset_t only;
    int err = 0;
    process_lock();
    if (!watched[number].watchers && sigaction(number, &action, &before))
        err = fail_errno(NULL, "install the signal's handler");
    else if (!watched[number].watchers && !is_ours(&before))
        watched[number].before = before;
    watched[number].watchers += !err;
    process_unlock();
    /* These fail only for a number that sigaction has refused. */
    if (!err && !sigemptyset(&only) && !sigaddset(&only, number))
        (void)pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    return err;
}

int signal_unwatch(int number, bool is_ending)
{
    bool is_warning = number == SIGUSR1 || number == SIGUSR2 || number == SIGXCPU;
    int err = 0;
    process_lock();
    bool stays = watched[number].before.sa_handler == SIG_DFL && number != SIGCONT &&
                 (is_warning || is_ending);
    if (!--watched[number].watchers && !stays && sigaction(number, &watched[number].before, NULL))
        err = fail_errno(NULL, "restore the signal's handler");
    process_unlock();
    return err;
}

unsigned signal_arrivals(uint64_t signals)
{
    unsigned arrivals = 0;
    for (; signals; signals &= signals - 1)
        arrivals += watched[__builtin_ctzll(signals)].arrivals;
    return arrivals;
}

uint64_t signals_shield(void)
{
    static const int fatal[] = {SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU,
                                SIGTERM, SIGINT,  SIGHUP,  SIGQUIT};
    uint64_t signals = 0;
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        if (signal_is_free(fatal[i]) && !signal_watch(fatal[i]))
            signals |= (uint64_t)1 << fatal[i];
    error_forget(); /* sigaction takes all of these numbers */
    return signals;
}

void signals_unshield(uint64_t signals)
{
    struct error own = error_take();
    for (; signals; signals &= signals - 1) {
        int number = __builtin_ctzll(signals);
        (void)signal_unwatch(number, watched[number].arrivals); /* as above */
    }
    error_restore(&own);
}
