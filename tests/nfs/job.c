/* An MPI job that takes its arguments as steps, on the container "state.sion". Its ranks keep their
 * caches from step to step. Generation G of a rank's stream is payload 10 G + RANK.
 *
 *     mode=M files=N block=N   settings for the opens that follow
 *     write=G                  write a container and close it; with mode=ba, add as much again
 *     abandon=G                the same, but flush and die in place of the close
 *     read=G any=G serial=G    expect that generation, through sion_paropen_mpi with mode "br",
 *                              sion_paropen_any_mpi or sion_open on every rank
 *     restart=G                as `read`, with "br,buddy"
 *     probe                    every rank looks for the container's files, and finds none
 *     lose=FILE                the last rank deletes that file
 *
 * The job ends at the first step that fails, and prints it. */
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../support/payload.h"
#include "sion.h"

#define NAME "state.sion"

/* A stream has several chunks, and no write ends with a page. */
enum { PIECE = 700, PIECES = 4, CHUNK = 2 * PIECE };

static int rank, size, files = 1, block = 4096;
static const char *mode = "bw";
static sion_int64 length; /* of each stream, as last written */

static int open_own_stream(const char *words)
{
    MPI_Comm local = MPI_COMM_NULL;
    sion_int64 chunksize = CHUNK;
    sion_int32 fsblksize = block;
    int nfiles = files, label = rank;
    return sion_paropen_mpi(NAME, words, &nfiles, MPI_COMM_WORLD, &local, &chunksize, &fsblksize,
                            &label, NULL, NULL);
}

static bool write_streams(int generation, bool abandons)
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
    if (abandons && written && sion_flush(sid)) {
        MPI_Barrier(MPI_COMM_WORLD);
        raise(SIGKILL);
    }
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
    for (int task = 0; task < size && whole; task++)
        whole = sion_seek(sid, task, 0, 0) && holds(sid, generation, task);
    return close_handle(sid) && whole;
}

static int open_serially(void)
{
    int ntasks, nfiles;
    sion_int32 fsblksize;
    return sion_open(NAME, "br", &ntasks, &nfiles, NULL, &fsblksize, NULL, NULL);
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
    if (is(step, "write") || is(step, "abandon"))
        return write_streams(number, is(step, "abandon"));
    if (is(step, "read") || is(step, "restart"))
        return read_own_stream(is(step, "read") ? "br" : "br,buddy", number);
    if (is(step, "any"))
        return read_all_streams(sion_paropen_any_mpi(NAME, "br", MPI_COMM_WORLD), number,
                                sion_parclose);
    if (is(step, "serial"))
        return read_all_streams(open_serially(), number, sion_close);
    if (is(step, "probe"))
        return finds_nothing();
    if (is(step, "lose"))
        return rank < size - 1 || unlink(value) == 0;

    if (is(step, "mode"))
        mode = value;
    else if (is(step, "files"))
        files = number;
    else if (is(step, "block"))
        block = number;
    else
        return false;
    return true;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int done = true;
    for (int i = 1; i < argc && done; i++) {
        done = take(argv[i]);
        MPI_Allreduce(MPI_IN_PLACE, &done, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
        if (!done && rank == 0)
            printf("step %d failed: %s\n", i, argv[i]);
    }
    /* A failed step is no failure of the job, which the launcher would be slow to end. */
    if (done && rank == 0)
        puts("done");
    MPI_Finalize();
    return EXIT_SUCCESS;
}
