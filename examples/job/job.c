/* The order of the calls that keeps checkpoint and history in step, whenever the job dies. */
#include "job.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { HISTORY_CHUNK = 64 * 1024, ROOM_FOR_DESCRIPTIONS = 1024 };

void require(bool ok)
{
    if (ok)
        return;
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

static bool parse_count(const char *text, sion_int64 *count)
{
    char *end;
    errno = 0;
    *count = strtoll(text, &end, 10);
    return !errno && !*end && *count > 0;
}

static bool parse_arguments(struct job *job, int argc, char **argv)
{
    return argc == 4 && snprintf(job->checkpoint, PATH_MAX, "%s.sion", argv[1]) < PATH_MAX &&
           snprintf(job->history, PATH_MAX, "%s-history.sion", argv[1]) < PATH_MAX &&
           parse_count(argv[2], &job->last_step) && parse_count(argv[3], &job->interval);
}

static void open_history(struct job *job, const char *mode)
{
    int tasks = 1, files = 1, rank = 0, *ranks = &rank;
    sion_int64 chunk_size = HISTORY_CHUNK, *chunk_sizes = &chunk_size;
    sion_int32 block_size = -1;
    job->history_sid =
        sion_open(job->history, mode, &tasks, &files, &chunk_sizes, &block_size, &ranks, NULL);
    require(job->history_sid >= 0);
}

static sion_int64 read_number(int sid, const char *name)
{
    sion_int64 number, start = 0, count = 1;
    require(sion_array_read(sid, name, &start, NULL, &count, NULL, &number));
    return number;
}

static int resume(struct job *job)
{
    int sid = sion_paropen_any_mpi(job->checkpoint, "br", MPI_COMM_WORLD);
    require(sid >= 0);
    job->step = read_number(sid, "step");
    job->history_length = read_number(sid, "history_length");
    if (job->rank == 0) {
        printf("resuming after step %lld on %d ranks\n", (long long)job->step, job->ranks);
        /* The job may have died with the history open. A sound one is left as it is. */
        require(sion_repair(job->history, "", NULL, NULL) >= 0);
        open_history(job, "ba,sync");
        require(sion_truncate(job->history_sid, job->history_length));
    }
    return sid;
}

int job_start(struct job *job, int argc, char **argv)
{
    *job = (struct job){0};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &job->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &job->ranks);
    if (!parse_arguments(job, argc, argv)) {
        if (job->rank == 0)
            fprintf(stderr, "usage: %s NAME STEPS INTERVAL\n", argv[0]);
        MPI_Finalize();
        exit(EXIT_FAILURE);
    }

    /* A checkpoint that is there but cannot be read is an error, not a reason to start over. */
    int exists = job->rank == 0 && (access(job->checkpoint, F_OK) == 0 || errno != ENOENT);
    MPI_Bcast(&exists, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (exists)
        return resume(job);
    if (job->rank == 0)
        open_history(job, "bw,sync");
    return -1;
}

static void log_text(struct job *job, const char *text, int length)
{
    require(length > 0 && sion_fwrite(text, length, 1, job->history_sid) == 1);
    job->history_length += length;
}

void job_log_step(struct job *job, const double *values, int count)
{
    char text[32];
    job->step++;
    if (job->rank != 0)
        return;
    log_text(job, text, snprintf(text, sizeof text, "%lld", (long long)job->step));
    for (int i = 0; i < count; i++)
        log_text(job, text, snprintf(text, sizeof text, " %.17g", values[i]));
    log_text(job, "\n", 1);
}

bool job_checkpoint_is_due(const struct job *job)
{
    return job->step % job->interval == 0 || job->step == job->last_step;
}

int job_begin_checkpoint(struct job *job, sion_int64 bytes)
{
    /* The history must be on disk before a checkpoint counts on it. */
    if (job->rank == 0)
        require(sion_close(job->history_sid));

    MPI_Comm local = MPI_COMM_NULL;
    sion_int64 chunk_size = bytes + ROOM_FOR_DESCRIPTIONS;
    sion_int32 block_size = -1;
    int files = 1, rank = job->rank;
    int sid = sion_paropen_mpi(job->checkpoint, "bw,keyval,atomic", &files, MPI_COMM_WORLD, &local,
                               &chunk_size, &block_size, &rank, NULL, NULL);
    require(sid >= 0);
    if (job->rank == 0) {
        require(sion_list_write(sid, "step", SION_TYPE_INT64, 1, &job->step));
        require(sion_list_write(sid, "history_length", SION_TYPE_INT64, 1, &job->history_length));
    }
    return sid;
}

void job_commit_checkpoint(struct job *job, int sid)
{
    require(sion_parclose_mpi(sid));
    if (job->rank == 0)
        open_history(job, "ba,sync");
}

void job_finish(struct job *job)
{
    if (job->rank == 0) {
        require(sion_close(job->history_sid));
        printf("%s holds step %lld\n", job->checkpoint, (long long)job->step);
    }
    MPI_Finalize();
}
