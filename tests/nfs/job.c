/* An MPI job that takes its arguments as steps, on the container "state.sion". Its ranks keep their
 * caches from step to step. Generation G of a rank's stream is payload 10 G + RANK.
 *
 *     mode=M files=N block=N   settings for the opens that follow
 *     length=N                 what an earlier job has left in each stream
 *     write=G                  write a container and close it; with mode=ba, add as much again
 *     leave=G abandon=G        the same, but flush in place of the close; `abandon` then dies
 *     alone=G                  rank 0 writes the streams of all
 *     mapped=G                 the ranks write each other's streams in a mapped open
 *     hybrid=G                 two threads of each rank write a stream each
 *     read=G any=G serial=G    expect that generation, through sion_paropen_mpi with mode "br",
 *                              sion_paropen_any_mpi or sion_open on every rank
 *     restart=G                as `read`, with "br,buddy"
 *     probe                    every rank looks for the container's files, and finds none
 *     lose=FILE                the last rank deletes that file
 *     first=TEXT last=TEXT     that rank runs a shell command
 *     watch=G                  as `write`, and after each flush all ranks read all streams live
 *     overtake=G               the last rank commits G while rank 0 writes in place, and so fails
 *     race=N                   rank 0 commits N times, while the others open the container
 *     in=FOLDER                go on in a new folder, in the one where the job began
 *
 * On the series "run", whose words may use $SION_NODE, which is the rank:
 *
 *     series=WORDS             the setting for the opens that follow
 *     save=N                   restart, and commit the steps up to N
 *     resume=N                 expect the restart to give step N
 *     intrude=N                the last rank is refused as a second job while rank 0 commits step N
 *     oust=N                   rank 0 is cut off within step N, and the last rank takes the run.
 *                              This needs the real server of bin/with-nfs
 *
 * The job ends at the first step that fails, and prints it. */
#include <errno.h>
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../support/payload.h"
#include "sion.h"
#include "sion_ompi.h"
#include "sion_series.h"

#define NAME "state.sion"

/* A stream has several chunks, and no write ends with a page. */
enum { PIECE = 700, PIECES = 4, CHUNK = 2 * PIECE };

static int rank, size, files = 1, block = 4096;
static const char *mode = "bw", *series_words = "";
static char first_folder[4096];
static sion_int64 length; /* of each stream, as last written */
static int threads = 1;   /* of each rank, likewise */

static int open_own_stream(const char *words)
{
    MPI_Comm local = MPI_COMM_NULL;
    sion_int64 chunksize = CHUNK;
    sion_int32 fsblksize = block;
    int nfiles = files, label = rank;
    return sion_paropen_mpi(NAME, words, &nfiles, MPI_COMM_WORLD, &local, &chunksize, &fsblksize,
                            &label, NULL, NULL);
}

/* It sleeps while it waits, as a server on the same machine needs the processor. */
static bool on_all_ranks(int holds)
{
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, &holds, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD, &request);
    for (int has_ended = false; MPI_Test(&request, &has_ended, MPI_STATUS_IGNORE), !has_ended;)
        usleep(1000);
    return holds;
}

static bool write_streams(int generation, bool closes)
{
    int sid = open_own_stream(mode);
    if (sid < 0)
        return false;
    bool written = true;
    length = strncmp(mode, "ba", 2) == 0 ? length : 0;
    for (int i = 0; i < PIECES; i++, length += PIECE) {
        char data[PIECE];
        payload_fill(data, 10 * generation + rank, length, PIECE);
        written &= sion_coll_fwrite(data, PIECE, 1, sid) == 1;
        if (strstr(mode, "collective") == NULL && i % 2 == 0)
            written &= sion_flush(sid);
        /* So that neighbours have their pages at the same time. */
        MPI_Barrier(MPI_COMM_WORLD);
    }
    if (!closes)
        return written && sion_flush(sid);
    written &= sion_parclose_mpi(sid);
    return sion_wait_staged_mpi(MPI_COMM_WORLD) && written;
}

static bool holds(int sid, int generation, int task)
{
    char data[PIECE];
    for (sion_int64 at = 0; at < (length ? length : PIECES * PIECE); at += PIECE)
        if (sion_fread(data, PIECE, 1, sid) != 1 ||
            !payload_matches(data, 10 * generation + task, at, PIECE))
            return false;
    return sion_feof(sid) == 1;
}

static bool read_own_stream(const char *words, int generation)
{
    int sid = open_own_stream(words);
    if (sid < 0)
        return false;
    bool whole = holds(sid, generation, rank);
    return sion_parclose_mpi(sid) && whole;
}

static bool read_all_streams(int sid, int generation, int close_handle(int))
{
    if (sid < 0)
        return false;
    bool whole = true;
    for (int task = 0; task < size * threads && whole; task++)
        whole = sion_seek(sid, task, 0, 0) && holds(sid, generation, task);
    return close_handle(sid) && whole;
}

static int open_serially(const char *words)
{
    int ntasks, nfiles;
    sion_int32 fsblksize;
    return sion_open(NAME, words, &ntasks, &nfiles, NULL, &fsblksize, NULL, NULL);
}

static bool watch_streams(int generation)
{
    int sid = open_own_stream(mode);
    if (sid < 0)
        return false;
    bool right = true;
    for (length = 0; length < PIECES * PIECE;) {
        char data[PIECE];
        payload_fill(data, 10 * generation + rank, length, PIECE);
        right &= sion_fwrite(data, PIECE, 1, sid) == 1 && sion_flush(sid);
        length += PIECE;
        MPI_Barrier(MPI_COMM_WORLD);
        right &= read_all_streams(open_serially("br,live"), generation, sion_close);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    return sion_parclose_mpi(sid) && right;
}

static bool write_whole(int sid, int generation, int task)
{
    char data[PIECES * PIECE];
    payload_fill(data, 10 * generation + task, 0, sizeof data);
    return sion_fwrite(data, sizeof data, 1, sid) == 1;
}

static bool write_mapped(int generation)
{
    sion_int64 *chunksizes = &(sion_int64){PIECES * PIECE};
    sion_int32 fsblksize = block;
    int task = size - 1 - rank, *tasks = &task, nfiles = files;
    int *file_numbers = &(int){task % files}, *slots = &(int){task / files};
    int sid = sion_paropen_mapped_mpi(NAME, mode, &nfiles, MPI_COMM_WORLD, &(int){1}, &tasks,
                                      &chunksizes, &file_numbers, &slots, &fsblksize, NULL);
    bool written = sion_seek(sid, task, SION_CURRENT_BLK, SION_CURRENT_POS) &&
                   write_whole(sid, generation, task);
    return sion_parclose(sid) && written;
}

#ifdef _OPENMP
#include <omp.h>

static bool write_hybrid(int generation)
{
    bool right = true;
    threads = 2;
#pragma omp parallel num_threads(threads) reduction(&& : right)
    {
        MPI_Comm local = MPI_COMM_NULL;
        sion_int64 chunksize = PIECES * PIECE;
        sion_int32 fsblksize = block;
        int nfiles = files, task = rank * threads + omp_get_thread_num(), label = task;
        int sid = sion_paropen_ompi(NAME, mode, &nfiles, MPI_COMM_WORLD, &local, &chunksize,
                                    &fsblksize, &label, NULL, NULL);
        right = write_whole(sid, generation, task);
        right &= sion_parclose_ompi(sid);
    }
    return right;
}
#else
#define write_hybrid(generation) false
#endif

/* One rank writes the streams of all. Gives the open handle, or -1. */
static int write_alone(const char *words, int generation)
{
    sion_int64 sizes[size], *chunksizes = sizes;
    sion_int32 fsblksize = block;
    int labels[size], *ranks = labels, ntasks = size, nfiles = files;
    for (int task = 0; task < size; task++) {
        sizes[task] = PIECES * PIECE;
        labels[task] = task;
    }
    int sid = sion_open(NAME, words, &ntasks, &nfiles, &chunksizes, &fsblksize, &ranks, NULL);
    for (int task = 0; sid >= 0 && task < size; task++)
        if (!sion_seek(sid, task, SION_CURRENT_BLK, SION_CURRENT_POS) ||
            !write_whole(sid, generation, task))
            return -1;
    return sid;
}

static bool overtake(int generation)
{
    int sid = rank == 0 ? write_alone("bw,quiet", 0) : 0;
    length = 0;
    return on_all_ranks(sid >= 0) &&
           on_all_ranks(rank < size - 1 || sion_close(write_alone("bw,atomic", generation))) &&
           (rank > 0 || !sion_close(sid));
}

/* Only the opens count: a server may take a replaced file away from its readers. */
static bool race(int commits)
{
    MPI_Request end;
    bool right = true;
    for (int i = 0; rank == 0 && i < commits; i++) {
        /* With the old file open, a client's rename takes two steps. */
        int reader = i % 2 ? open_serially("br") : -1;
        right &= sion_close(write_alone("bw,atomic", 1)) && (i % 2 == 0 || sion_close(reader));
    }
    MPI_Ibarrier(MPI_COMM_WORLD, &end);
    for (int has_ended = false; !has_ended; MPI_Test(&end, &has_ended, MPI_STATUS_IGNORE))
        right &= rank == 0 || sion_close(open_serially("br"));
    return right;
}

static bool commit_step(int series, int step)
{
    int sid = sion_series_begin(series, step);
    if (sid < 0)
        return false;
    bool written = sion_list_write(sid, "step", SION_TYPE_INT32, 1, &step);
    return sion_series_end(series, sid) && written;
}

/* Gives the step, 0 if there is none, or -1. */
static int restore(int series)
{
    sion_int64 step = 0;
    int sid = sion_series_restart(series, &step);
    return sid == SION_SERIES_EMPTY ? 0 : sid >= 0 && sion_series_end(series, sid) ? (int)step : -1;
}

static bool run_series(int last, bool saves)
{
    int series = sion_series_open_mpi("run", series_words, MPI_COMM_WORLD), step = restore(series);
    while (saves && step >= 0 && step < last && commit_step(series, step + 1))
        step++;
    return sion_series_close(series) && step == last;
}

/* A job of this rank alone, which must find the step before `step`. Gives its series, or -1. */
static int commit_alone(const char *words, int step)
{
    int series = sion_series_open("run", words);
    if (restore(series) == step - 1 && commit_step(series, step))
        return series;
    sion_series_close(series);
    return -1;
}

static bool intrude(int step)
{
    int series = rank == 0 ? commit_alone(series_words, step) : 0;
    bool right = on_all_ranks(series >= 0);
    if (right && rank == size - 1) {
        int second = sion_series_open("run", "quiet");
        right = restore(second) == step && sion_series_begin(second, step + 1) < 0 &&
                strstr(sion_last_error(), "another job is writing");
        sion_series_close(second);
    }
    return on_all_ranks(right) && (rank > 0 || sion_series_close(series));
}

static bool run_command(const char *command)
{
    return system(command) == 0; /* NOLINT(cert-env33-c): the commands are the test's own */
}

static bool oust(int step)
{
    int series = rank == 0 ? commit_alone(series_words, step - 1) : 0;
    int sid = rank == 0 ? sion_series_begin(series, step) : 0;
    bool right = on_all_ranks(sid >= 0 && (rank > 0 || run_command("\"$NFS/unplug\" 0")));
    if (right && rank == size - 1) {
        series = commit_alone("lease=2s,quiet", step);
        right = series >= 0 && commit_step(series, step + 1) && sion_series_close(series);
    }
    right = on_all_ranks(right);
    if (rank == 0) {
        right &= run_command("\"$NFS/plug\" 0") && !sion_series_end(series, sid) &&
                 sion_series_begin(series, step + 2) < 0;
        sion_series_close(series);
    }
    return right;
}

static bool enter(const char *folder)
{
    if (rank == 0)
        fprintf(stderr, "%s, at %.0f s\n", folder, MPI_Wtime());
    length = 0;
    threads = 1;
    bool right = chdir(first_folder) == 0;
    /* Each tries, since only a client that has tried is sure to see the folder. */
    return right && (mkdir(folder, 0777) == 0 || errno == EEXIST) && chdir(folder) == 0;
}

static bool finds_nothing(void)
{
    static const char *const names[] = {NAME, NAME ".000001", NAME ".sion-new",
                                        NAME ".000001.sion-new", NAME ".sion-receipts"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (access(names[i], F_OK) == 0)
            return false;
    return true;
}

static bool is(const char *step, const char *verb)
{
    return strcspn(step, "=") == strlen(verb) && strncmp(step, verb, strlen(verb)) == 0;
}

static bool take(const char *step)
{
    const char *value = strchr(step, '=') ? strchr(step, '=') + 1 : "";
    int number = (int)strtol(value, NULL, 10);
    if (is(step, "write") || is(step, "leave"))
        return write_streams(number, is(step, "write"));
    if (is(step, "abandon"))
        return on_all_ranks(write_streams(number, false)) && raise(SIGKILL) == 0;
    if (is(step, "alone"))
        return rank > 0 || sion_close(write_alone(mode, number));
    if (is(step, "mapped"))
        return write_mapped(number);
    if (is(step, "hybrid"))
        return write_hybrid(number);
    if (is(step, "read") || is(step, "restart"))
        return read_own_stream(is(step, "read") ? "br" : "br,buddy", number);
    if (is(step, "any"))
        return read_all_streams(sion_paropen_any_mpi(NAME, "br", MPI_COMM_WORLD), number,
                                sion_parclose);
    if (is(step, "serial"))
        return read_all_streams(open_serially("br"), number, sion_close);
    if (is(step, "probe"))
        return finds_nothing();
    if (is(step, "lose"))
        return rank < size - 1 || unlink(value) == 0;
    if (is(step, "first") || is(step, "last"))
        return rank != (is(step, "first") ? 0 : size - 1) || run_command(value);
    if (is(step, "watch"))
        return watch_streams(number);
    if (is(step, "overtake"))
        return overtake(number);
    if (is(step, "race"))
        return race(number);
    if (is(step, "in"))
        return enter(value);
    if (is(step, "save") || is(step, "resume"))
        return run_series(number, is(step, "save"));
    if (is(step, "intrude"))
        return intrude(number);
    if (is(step, "oust"))
        return oust(number);

    if (is(step, "mode"))
        mode = value;
    else if (is(step, "series"))
        series_words = value;
    else if (is(step, "files"))
        files = number;
    else if (is(step, "block"))
        block = number;
    else if (is(step, "length"))
        length = number;
    else
        return false;
    return true;
}

int main(int argc, char **argv)
{
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    char node[16];
    snprintf(node, sizeof node, "%d", rank);
    bool done = on_all_ranks(setenv("SION_NODE", node, 1) == 0 &&
                             getcwd(first_folder, sizeof first_folder));
    const char *folder = ".";
    for (int i = 1; i < argc && done; i++) {
        folder = is(argv[i], "in") ? argv[i] + strlen("in=") : folder;
        done = on_all_ranks(take(argv[i]));
        if (!done && rank == 0)
            printf("step %d failed in %s: %s\n", i, folder, argv[i]);
    }
    /* A failed step is no failure of the job, which the launcher would be slow to end. */
    if (done && rank == 0)
        puts("done");
    MPI_Finalize();
    return EXIT_SUCCESS;
}
