/* Running squeue, srun, scancel and scontrol. */
#include "slurm.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../common/tool.h"
#include "mode/syntax.h"
#include "os/thread.h"

#define PATIENCE (20 * SECOND)

/* Runs a command beside the job, whose own end and signals stay pending. Leaves its output in
 * `output`, with a NUL, unless that is NULL. */
static bool ask(const char *const *arguments, struct buffer *output)
{
    struct command command;
    int status = -1, fd = memfd_create("output", MFD_CLOEXEC);
    if (fd < 0)
        return false;
    if (!command_start(&command, (char *const *)arguments, &fd))
        for (int64_t waited = 0, pause = 0; !waitpid(command.pid, &status, WNOHANG);
             waited += pause) {
            if (waited > PATIENCE) /* srun gives its step back after the first */
                (void)kill(-command.pid, waited > PATIENCE + 2 * SECOND ? SIGKILL : SIGTERM);
            back_off(&pause, SECOND / 10);
        }
    off_t size = output && !status ? lseek(fd, 0, SEEK_END) : 0;
    char *text = size > 0 ? buffer_extend(output, size) : NULL;
    bool is_read = !size || (text && pread(fd, text, size, 0) == size);
    if (output)
        put_text(output, "");
    return !close(fd) && !status && is_read && !(output && output->failed);
}

static int number_of_variable(const char *name)
{
    return (int)max64(0, lenient_number(getenv(name)));
}

struct number_text {
    char text[24];
};

static struct number_text text_of(int64_t number)
{
    struct number_text it;
    (void)snprintf(it.text, sizeof it.text, "%" PRId64, number);
    return it;
}

/* Slurm has two names for most things. Only a lack of memory fails, and srun then says what is
 * wrong.
 */
static void set_both(const char *name, const char *other, const char *value)
{
    (void)setenv(name, value, true);
    (void)setenv(other, value, true);
}

/* Slurm's form for a number on each node, as in 3(x2),2(x5). */
static void set_shares(const char *name, int64_t total, int nodes)
{
    char text[80] = "";
    int64_t share = total / nodes, larger = total % nodes;
    int length =
        larger ? snprintf(text, sizeof text, "%" PRId64 "(x%" PRId64 "),", share + 1, larger) : 0;
    (void)snprintf(text + length, sizeof text - length, "%" PRId64 "(x%" PRId64 ")", share,
                   nodes - larger);
    (void)setenv(name, text, true);
}

/* The job's own variables still name the lost nodes, and srun and mpirun would insist on those. */
static void describe_nodes_left(const struct slurm *slurm, const char *names, int cpus)
{
    const char *each = getenv("SLURM_TASKS_PER_NODE");
    int64_t tasks =
        max64(slurm->nodes, slurm->tasks_at_start
                                ? (int64_t)slurm->tasks_at_start * cpus / slurm->cpus_at_start
                                : slurm->nodes * min64(each ? strtol(each, NULL, 10) : 0, cpus));
    set_both("SLURM_JOB_NODELIST", "SLURM_NODELIST", names);
    set_both("SLURM_JOB_NUM_NODES", "SLURM_NNODES", text_of(slurm->nodes).text);
    if (slurm->tasks_at_start)
        set_both("SLURM_NTASKS", "SLURM_NPROCS", text_of(tasks).text);
    set_shares("SLURM_TASKS_PER_NODE", tasks, slurm->nodes);
    set_shares("SLURM_JOB_CPUS_PER_NODE", cpus, slurm->nodes);
    /* The step that the lost node had a part in keeps its processors on the others too. */
    (void)setenv("SLURM_OVERLAP", "1", true);
}

static bool take_answer(struct slurm *slurm, char *answer)
{
    enum { END, NODES, CPUS, NAMES, FIELDS };
    const char *fields[FIELDS];
    for (int i = 0; i < FIELDS; i++)
        if (!(fields[i] = strsep(&answer, " \n")))
            return false;
    int nodes = lenient_number(fields[NODES]), cpus = lenient_number(fields[CPUS]);
    if (nodes < 1 || cpus < 1)
        return false;
    slurm->nodes = nodes;
    if (!slurm->nodes_at_start) {
        slurm->nodes_at_start = (int)max64(nodes, number_of_variable("SLURM_JOB_NUM_NODES"));
        slurm->cpus_at_start = (int)((int64_t)cpus * slurm->nodes_at_start / nodes);
    }
    if (slurm_has_lost_nodes(slurm))
        describe_nodes_left(slurm, fields[NAMES], cpus);
    if ((slurm->end = max64(0, strtoll(fields[END], NULL, 10))))
        (void)setenv("SLURM_JOB_END_TIME", text_of(slurm->end).text, true);
    return true;
}

bool slurm_update(struct slurm *slurm)
{
    struct buffer answer = {0};
    /* The variables that are taken away are filters that would hide the job. */
    bool has_answered =
        slurm->job &&
        ask((const char *[]){"env", "-uSQUEUE_STATES", "-uSQUEUE_USERS", "-uSQUEUE_PARTITION",
                             "-uSQUEUE_ACCOUNT", "SLURM_TIME_FORMAT=%s", "squeue", "--noheader",
                             "--format=%A %e %D %C %N", "--jobs", slurm->job, NULL},
            &answer);
    /* The ID of a job array is also that of one of its jobs, and squeue then lists all. */
    char *rest = has_answered ? answer.data : NULL, *line;
    while ((line = strsep(&rest, "\n")) && strcmp(strsep(&line, " "), slurm->job) != 0)
        continue;
    has_answered = line && take_answer(slurm, line);
    buffer_free(&answer);
    return has_answered;
}

void slurm_begin(struct slurm *slurm)
{
    const char *job = getenv("SLURM_JOB_ID"), *end = getenv("SLURM_JOB_END_TIME");
    *slurm = (struct slurm){job && *job ? job : NULL, end ? max64(0, strtoll(end, NULL, 10)) : 0,
                            .tasks_at_start = number_of_variable("SLURM_NTASKS")};
    const char *array = getenv("SLURM_ARRAY_JOB_ID"), *task = getenv("SLURM_ARRAY_TASK_ID");
    if (slurm->job && array && task)
        (void)snprintf(slurm->name, sizeof slurm->name, "%s_%s", array, task);
    else if (slurm->job)
        (void)snprintf(slurm->name, sizeof slurm->name, "%s", job);
    if (slurm->job && !slurm_update(slurm))
        tool_note("warning: squeue does not tell of job %s, so %s", slurm->job,
                  slurm->end ? "its nodes are not known" : "its nodes and its end are not known");
}

void slurm_put_launcher(const struct slurm *slurm, struct buffer *arguments)
{
    static struct number_text nodes;
    nodes = text_of(slurm->nodes);
    const char *words[] = {"srun",     "--overlap", "--ntasks-per-node=1", "--nodes", nodes.text,
                           "--ntasks", nodes.text};
    put(arguments, (const void *)words, sizeof words);
}

bool slurm_nodes_answer(const struct slurm *slurm)
{
    struct buffer arguments = {0};
    slurm_put_launcher(slurm, &arguments);
    put(&arguments, (const void *)(const char *[]){"--mpi=none", "true", NULL}, 3 * sizeof(char *));
    bool answer = !arguments.failed && ask((const char *const *)arguments.data, NULL);
    buffer_free(&arguments);
    return answer;
}

bool slurm_signal_tasks(const struct slurm *slurm, int signal)
{
    return ask((const char *[]){"scancel", "--signal", text_of(signal).text, slurm->name, NULL},
               NULL);
}

bool slurm_requeue(const struct slurm *slurm)
{
    return ask((const char *[]){"scontrol", "requeue", slurm->name, NULL}, NULL);
}
