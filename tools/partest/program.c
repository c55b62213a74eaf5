/* The course of a run: plan, then write and read as often as asked, then sum up.
 * All tasks take the same path through this file, since every step ends in agreement. */
#include <stdlib.h>

#include "../common/console.h"
#include "backend.h"
#include "history.h"
#include "phase.h"
#include "report.h"
#include "sion_mpi.h"

struct run {
    const struct job *job;
    int thread;
    struct history *history; /* NULL except on task 0 */
    int files;               /* as the last phase found them */
};

/* Not timed: a program would compute meanwhile. Only the first thread may call MPI. */
static bool await_staged(const struct run *run, const struct task *task)
{
    bool ok = run->thread > 0 || sion_wait_staged_mpi(task->seating->all) == SION_SUCCESS;
    return task_agree(task, task->seating->all, ok);
}

static bool knows_mode(const struct task *task)
{
    bool needed = task->number == 0 && task->seating->backend->storage == CONTAINER;
    bool ok = !needed || task->mode || task_fail(task, "cannot tell the mode in force");
    return task_agree(task, task->seating->all, ok);
}

static bool run_phases(struct run *run, enum direction direction, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        struct task task;
        struct result own;
        task_init(&task, run->job, run->thread, direction);
        if (!phase_run(&task, &own) || !knows_mode(&task) ||
            (task.writing && !await_staged(run, &task))) {
            if (task.number == 0)
                console_line(stderr, "%s: ERROR: %s %s failed", run->job->program->name,
                             task.writing ? "writing" : "reading", task.options->filename);
            free(task.mode);
            return false;
        }
        if (task.mode && history_adopt_mode(run->history, direction, task.mode))
            report_mode(&task);
        struct result total = report_phase(&task, own);
        if (run->history)
            history_add(run->history, direction, &total);
        run->files = task.files;
    }
    return true;
}

static bool repeat_phases(struct run *run)
{
    const struct options *options = run->job->options;
    for (int64_t i = 0; i < options->repetitions; i++) {
        /* Otherwise all but the first would also time the disposal of the old data. */
        if (i > 0 && options->writes && !task_remove_files(run->job, run->thread, run->files))
            return false;
        if (!run_phases(run, WRITING, options->writes) || !run_phases(run, READING, options->reads))
            return false;
    }
    return true;
}

static bool clean_up(const struct run *run)
{
    double start = now();
    if (!task_remove_files(run->job, run->thread, run->files))
        return false;
    if (run->history)
        report_removal(run->job, now() - start);
    return true;
}

static bool sum_up(const struct run *run)
{
    const struct job *job = run->job;
    if (job->options->repetitions > 1)
        history_print_medians(run->history);
    if (!job->options->json || history_print_json(run->history, job))
        return true;
    perror("partest: ERROR: cannot print the results");
    return false;
}

static bool run_task(const struct job *job, int thread)
{
    struct run run = {.job = job, .thread = thread, .files = job->files};
    struct task task;
    task_init(&task, job, thread, WRITING);

    bool ok = true;
    if (task.number == 0) {
        report_banner(job);
        run.history = history_new(job->options);
        ok = run.history || task_fail_to(&task, "allocate memory");
    }
    ok = task_agree(&task, task.seating->all, ok) && repeat_phases(&run) &&
         (!job->options->unlink || clean_up(&run)) && (!run.history || sum_up(&run));
    history_free(run.history);
    return ok;
}

int program_main(const struct program *program, int argc, char **argv)
{
    if (!console_reserve())
        return EXIT_FAILURE;
    struct options options;
    options_parse(&options, argc, argv);
    if (options.help || options.version) {
        (options.help ? options_print_help : console_version)(program->name);
        return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
    }

    int provided;
    MPI_Init_thread(&argc, &argv, program->hybrid ? MPI_THREAD_FUNNELED : MPI_THREAD_SINGLE,
                    &provided);
    struct job job;
    bool ok = job_plan(&job, program, &options);
    if (ok) {
        ok = program->run_threads(run_task, &job);
        job_release(&job);
    }
    MPI_Finalize();
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
