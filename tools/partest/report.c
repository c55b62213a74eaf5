/* A result has two forms: four "timings" lines, and a short one for shared files and threads.
 * The four are printed by one call, so that those of other ranks stay out. */
#include "report.h"

#include "../common/console.h"
#include "backend.h"

#define MIB 1048576.0

static double rate(double bytes, double seconds)
{
    return seconds > 0 ? bytes / seconds : 0;
}

static struct result combined(const struct task *task, struct result result, MPI_Comm comm)
{
    const struct program *program = task->job->program;
    program->combine(&result.bytes, 1, SUM, comm);
    program->combine(&result.calls, 1, SUM, comm);
    program->combine(result.seconds, TIMERS, MAXIMUM, comm);
    program->combine(result.work, STEPS, MAXIMUM, comm);
    program->combine(result.file_wait, STEPS, MAXIMUM, comm);
    program->combine(result.global_wait, STEPS, MAXIMUM, comm);
    return result;
}

struct step_list {
    char text[160];
};

static struct step_list list_steps(const struct task *task, const double *seconds, enum step first,
                                   int decimals)
{
    const char *names[STEPS] = {"create", "create_cls", "open", task->writing ? "write" : "read",
                                "close"};
    struct step_list list = {""};
    size_t used = 0;
    for (int step = first; step < STEPS && used < sizeof list.text; step++)
        used += (size_t)snprintf(list.text + used, sizeof list.text - used, "%s%s=%.*fs",
                                 used ? ", " : "", names[step], decimals, seconds[step]);
    return list;
}

static void print_timings(const struct task *task, const char *scope, const struct result *result)
{
    int number = task->number;
    enum step first = task->writing ? CREATE : OPEN;
    double speed = rate(result->bytes, result->seconds[TOTAL]);
    char title[16];
    snprintf(title, sizeof title, "%s %s", scope, task->writing ? "WRITE" : "READ");
    fprintf(stderr,
            "timings[%06d] T_STAT           %s  b=%10.2f MiB t=%10.6fs #chunks=%.0f "
            "bw=%10.4f MB/s (%10.4f MiB/s) ion=%d nf=%d\n"
            "timings[%06d] T_PHASE          %s  %s, tlog=%.4fs\n"
            "timings[%06d] T_FILE_BARRIER   %s  %s\n"
            "timings[%06d] T_GLOBAL_BARRIER %s  %s\n",
            number, title, result->bytes / MIB, result->seconds[TOTAL], result->calls, speed / 1e6,
            speed / MIB, task->file, task->files, number, title,
            list_steps(task, result->work, first, 5).text, result->seconds[PRINTING], number, title,
            list_steps(task, result->file_wait, OPEN, 4).text, number, title,
            list_steps(task, result->global_wait, first, 4).text);
}

static void print_short_form(const struct task *task, double file_bytes, double seconds,
                             const struct result *total)
{
    const char *barrier = task->job->program->hybrid ? "" : "+barrier";
    const char *moved = task->writing ? "wrote" : "read";
    const char *preposition = task->writing ? "to" : "from";
    console_line(stderr, "partest result: %-5s %10.4f MB %s %s", moved, file_bytes / MIB,
                 preposition, task->path);
    fprintf(stderr,
            "TOTAL result: open=%10.6fs close=%10.6fs %s %10.4f MB %s%s=%10.6fs "
            "%s=%10.4f MB/s %s %d files\n",
            total->work[OPEN], total->work[CLOSE], moved, total->bytes / MIB,
            task->writing ? "write" : "read", barrier, seconds, task->writing ? "bw" : "br",
            rate(total->bytes, seconds) / MIB, preposition, task->files);
}

static void report_short_form(const struct task *task, const struct result *own,
                              const struct result *total)
{
    const struct program *program = task->job->program;
    double file_bytes = own->bytes;
    double seconds = own->work[TRANSFER] + own->file_wait[TRANSFER] + own->global_wait[TRANSFER];
    if (task->seating->backend->storage != FILE_PER_TASK)
        program->combine(&file_bytes, 1, SUM, task->seating->file);
    program->combine(&seconds, 1, MAXIMUM, task->seating->all);
    if (task->number == 0)
        print_short_form(task, file_bytes, seconds, total);
}

/* Groups the tasks by the file that the container really has them in. */
static void report_files(const struct task *task, struct result *own)
{
    MPI_Comm file;
    int place;
    MPI_Comm_split(task->seating->all, task->file, task->owner, &file);
    MPI_Comm_rank(file, &place);
    struct result result = combined(task, *own, file);
    MPI_Comm_free(&file);

    double start = now();
    if (place == 0)
        print_timings(task, "FILE", &result);
    own->seconds[PRINTING] += now() - start;
}

static void report_task(const struct task *task, struct result *own)
{
    const struct options *options = task->options;
    double start = now();
    if (options->report_all || (options->report_first && task->number == 0) ||
        (options->report_last && task->number == task->job->tasks - 1))
        print_timings(task, "TASK", own);
    own->seconds[PRINTING] += now() - start;
}

struct result report_phase(const struct task *task, struct result own)
{
    enum storage storage = task->seating->backend->storage;
    bool short_form = task->job->program->hybrid || storage == SHARED_FILES;

    report_task(task, &own);
    if (!short_form && storage == CONTAINER && task->files > 1)
        report_files(task, &own);
    struct result total = combined(task, own, task->seating->all);
    if (short_form)
        report_short_form(task, &own, &total);
    else if (task->number == 0)
        print_timings(task, "TOTAL", &total);
    return total;
}

void report_mode(const struct task *task)
{
    console_line(stderr, "partest mode:   %-5s %s", task->writing ? "write" : "read", task->mode);
}

static void warn_if_ignored(const struct job *job, bool given, const char *option)
{
    if (given && job->seatings[WRITING].backend->storage != CONTAINER)
        console_line(stderr, "%s: WARNING: %s is ignored: test type %d has no container",
                     job->program->name, option, (int)job->options->type);
}

void report_banner(const struct job *job)
{
    static const char rule[] = "------------------------------------------------------------------";
    struct options options = *job->options;
    options.files = job->files;
    if (options.total_size)
        options.local_size = options.total_size / job->tasks;

    fprintf(stderr, "%s\n%s: %d tasks on %d ranks\n%s\n", rule, job->program->name, job->tasks,
            job->ranks, rule);
    options_echo(&options);
    fprintf(stderr, "%s\n", rule);
    warn_if_ignored(job, *options.mode, "--mode");
    warn_if_ignored(job, options.fileptr, "--fileptr");
    warn_if_ignored(job, options.collmsa, "--collmsa");
}

void report_removal(const struct job *job, double seconds)
{
    console_line(stderr, "partest result:  ultime=%10.6fs unlink %s", seconds,
                 job->options->filename);
}
