/* An MPI job with two levels, in which each rank is a node with a folder below DISKS.
 *
 * usage: job DISKS WORDS LAST [ENDING]
 *
 * It restarts, prints the step, and saves each further one up to LAST. Then it closes the series
 * and prints whether that worked. ENDING "late" closes after MPI_Finalize, and "never" not at all.
 * With THREADS set, any thread may call MPI. SERVERS is the number of ranks that are set aside.
 */
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sion.h"
#include "sion_series.h"

enum { SHARE = 300000 }; /* more than one step of a copy */

static sion_int64 u[SHARE];

static sion_int64 restart(int series, const sion_box *box)
{
    sion_int64 step = 0;
    int sid;
    while ((sid = sion_series_restart(series, &step)) >= 0) {
        sion_coll_box_read(sid, "u", SION_TYPE_INT64, box, u);
        if (sion_series_end(series, sid))
            break;
    }
    for (int i = 0; sid >= 0 && i < SHARE; i++)
        if (u[i] != box->start[0] + i + step)
            abort();
    if (sid == -1)
        abort();
    return step;
}

static void save(int series, const sion_box *box, sion_int64 step)
{
    for (int i = 0; i < SHARE; i++)
        u[i] = box->start[0] + i + step;
    int sid = sion_series_begin(series, step);
    sion_box_write(sid, "u", SION_TYPE_INT64, box, u);
    if (!sion_series_end(series, sid))
        abort();
}

/* The last rank is a server. It survives a signal for the job, and no open waits for it. */
static void check_servers(int pid)
{
    if (kill(pid, SIGUSR1) || sion_series_open_mpi("all", "background", MPI_COMM_WORLD) != -1 ||
        !strstr(sion_last_error(), "holds ranks that are servers"))
        abort();
}

int main(int argc, char **argv)
{
    int rank, size;
    char text[4096];
    if (argc < 4)
        return EXIT_FAILURE;
    const char *ending = argc > 4 ? argv[4] : "";
    const char *servers = getenv("SERVERS");
    MPI_Comm comm = MPI_COMM_WORLD;
    MPI_Init_thread(&argc, &argv, getenv("THREADS") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                    &(int){0});
    int server_pid = getpid();
    MPI_Comm_size(comm, &size);
    MPI_Bcast(&server_pid, 1, MPI_INT, size - 1, comm);
    if (servers && !sion_servers_start_mpi(comm, (int)strtol(servers, NULL, 10), &comm))
        abort();
    if (comm == MPI_COMM_NULL)
        return MPI_Finalize();
    if (servers)
        check_servers(server_pid);
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    snprintf(text, sizeof text, "%s/%d", argv[1], rank);
    setenv("SION_NODE", text, 1);
    snprintf(text, sizeof text, "local=$SION_NODE,%s", argv[2]);

    sion_box box = {.ndims = 1,
                    .shape = {(sion_int64)size * SHARE},
                    .start = {(sion_int64)rank * SHARE},
                    .count = {SHARE}};
    int series = sion_series_open_mpi("ckpt", text, comm);
    sion_int64 first = restart(series, &box);
    for (sion_int64 step = first + 1; step <= strtol(argv[3], NULL, 10); step++)
        save(series, &box, step);

    /* A worker that may call MPI needs no call of the program to commit. */
    snprintf(text, sizeof text, "ckpt/step-%010ld.sion", strtol(argv[3], NULL, 10));
    while (getenv("THREADS") && !servers && access(text, F_OK))
        usleep(1000);

    bool closed = !*ending && sion_series_close(series);
    MPI_Finalize();
    if (!strcmp(ending, "late"))
        closed = sion_series_close(series);
    if (rank == 0)
        printf("from %lld, %s\n", (long long)first, closed ? "closed" : "not closed");
    return EXIT_SUCCESS;
}
