/* The processes of a job, and the signals that are meant for it.
 *
 * sionrun is two processes. The one that was started only relays signals and the exit status. Its
 * child, the supervisor, adopts all orphans below it. So the supervisor's descendants are just what
 * its commands have started, whatever children a shell has left to the first process. */
#ifndef RUN_JOB_H
#define RUN_JOB_H

#include <sys/types.h>

#include "base/buffer.h"

/* Returns only in the supervisor. */
bool become_supervisor(void);

struct command {
    pid_t pid;  /* 0 once it has ended */
    int status; /* then, as from waitpid */
};

/* Searches PATH, and uses no shell. With `output` its standard output goes to that descriptor, and
 * it is detached from the terminal and from the other streams. Gives 0 or an errno. */
int command_start(struct command *command, char *const *arguments, const int *output);

struct arrival {
    int signal;         /* 0: none */
    bool is_delivered;  /* to the job too, by the terminal */
    bool means_to_quit; /* the first process has been killed */
};

/* Waits for at most so many nanoseconds, or until the command has ended or a signal has come.
 * `command` may be NULL. */
struct arrival command_await(struct command *command, int64_t time);

/* Ends all descendants: politely, and after some seconds by force. Sets the status of the command
 * if that was still running. False if some have stayed even so. */
bool end_descendants(struct command *command);

/* As in "exit status 1" or "signal 9 (Killed)". */
struct status_text {
    char text[80];
};

struct status_text status_in_words(int status);

#endif
