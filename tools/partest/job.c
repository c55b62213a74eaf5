/* Checks the options against the size of the job, and deals out data and files. */
#include "job.h"

#include <limits.h>

#include "../common/console.h"
#include "backend.h"

void combine_ranks(double *values, int count, enum reduction reduction, MPI_Comm comm)
{
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, reduction == SUM ? MPI_SUM : MPI_MAX,
                  comm);
}

/* Evenly spread over (0, 1) for any run of tasks: multiples of the golden ratio. */
static double fraction_of(int task)
{
    return (double)(((uint32_t)task + 1) * UINT32_C(0x9E3779B9)) / 0x1p32;
}

int64_t job_share(const struct job *job, int task)
{
    const struct options *options = job->options;
    int64_t share = options->local_size;
    if (options->total_size)
        share = options->total_size / job->tasks + (task < options->total_size % job->tasks);
    return share + (int64_t)((double)share * options->factor * fraction_of(task));
}

int64_t job_shares(const struct job *job, int first, int end)
{
    int64_t sum = 0;
    for (int task = first; task < end; task++)
        sum += job_share(job, task);
    return sum;
}

/* As in a container: whole ranks go to a file, and the last file takes the remainder. */
static int tasks_per_file(const struct job *job)
{
    return job->ranks / job->files * job->threads;
}

int job_file_of(const struct job *job, int task)
{
    int file = task / tasks_per_file(job);
    return file < job->files ? file : job->files - 1;
}

int job_first_task_of(const struct job *job, int file)
{
    return file < job->files ? file * tasks_per_file(job) : job->tasks;
}

static const char *objection(const struct job *job)
{
    const struct options *options = job->options;
    double extremes[] = {job->threads, -job->threads};
    combine_ranks(extremes, 2, MAXIMUM, MPI_COMM_WORLD);

    if (*options->error)
        return options->error;
    if (extremes[0] != -extremes[1])
        return "the ranks have different numbers of threads";
    if (job->threads > INT_MAX / 2 / job->ranks)
        return "there are too many tasks";
    if (!job->program->backends[options->type][WRITING])
        return job->program->hybrid ? "only partest has this test type"
                                    : "this test type needs a build with parallel HDF5";
    if (options->collmsa && job->program->hybrid)
        return "only partest has --collmsa";
    if (options->files > job->ranks)
        return "--numfiles asks for more files than there are ranks";
    if (options->local_size > INT64_MAX / 4 / job->ranks / job->threads)
        return "--localsize is too large for this many tasks";
    return NULL;
}

static void seat(struct job *job, enum direction direction, int64_t task_offset)
{
    struct seating *seating = &job->seatings[direction];
    seating->task_offset = (int)((task_offset % job->tasks + job->tasks) % job->tasks);
    seating->backend = job->program->backends[job->options->type][direction];
    /* A parallel open can shift the streams by whole ranks only. */
    if (seating->backend == &container_backend && seating->task_offset % job->threads)
        seating->backend = &one_stream_backend;

    int first_task = (job->rank * job->threads + seating->task_offset) % job->tasks;
    MPI_Comm_split(MPI_COMM_WORLD, 0, first_task, &seating->all);
    MPI_Comm_split(MPI_COMM_WORLD, job_file_of(job, first_task), first_task, &seating->file);
    MPI_Comm_rank(seating->file, &seating->file_rank);
    MPI_Comm_size(seating->file, &seating->file_ranks);
}

bool job_plan(struct job *job, const struct program *program, const struct options *options)
{
    *job = (struct job){.program = program, .options = options};
    MPI_Comm_rank(MPI_COMM_WORLD, &job->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &job->ranks);
    job->threads = program->count_threads();

    const char *cause = objection(job);
    if (cause) {
        if (job->rank == 0)
            console_line(stderr, "%s: ERROR: %s; see --help", program->name, cause);
        return false;
    }
    job->tasks = job->ranks * job->threads;
    job->files = options->files >= 1 ? (int)options->files : job->ranks > 1 ? job->ranks / 2 : 1;
    seat(job, WRITING, 0);
    seat(job, READING, options->task_offset);
    return true;
}

void job_release(struct job *job)
{
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        MPI_Comm_free(&job->seatings[direction].all);
        MPI_Comm_free(&job->seatings[direction].file);
    }
}
