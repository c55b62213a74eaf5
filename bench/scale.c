/* Times a mapped open and close of many streams in two files, and prints each rank's messages and
 * peak memory. Usage: scale FILE w|r STREAMS. */
#include "scale.h"

#include "must.h"
#include "sion_mpi.h"

enum { MAX_RANKS = 1024 };

struct figures {
    struct traffic opening, closing;
    double before, peak;
};

static struct traffic traffic;

/* The library's messages pass through these two calls, as bytes. One to the rank itself does not.
 */
int MPI_Issend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
               MPI_Request *request)
{
    traffic.sent += count;
    return PMPI_Issend(buf, count, datatype, dest, tag, comm, request);
}

int MPI_Recv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
             MPI_Status *status)
{
    MPI_Status own;
    int bytes = 0;
    status = status == MPI_STATUS_IGNORE ? &own : status;
    int result = PMPI_Recv(buf, count, datatype, source, tag, comm, status);
    if (result == MPI_SUCCESS)
        result = MPI_Get_count(status, MPI_BYTE, &bytes);
    traffic.received += bytes;
    return result;
}

static struct traffic take_traffic(void)
{
    struct traffic taken = traffic;
    traffic = (struct traffic){0};
    return taken;
}

static void print_ranks(const struct figures *mine, int rank, int ranks)
{
    static struct figures all[MAX_RANKS];
    MPI_Gather(mine, sizeof *mine, MPI_BYTE, all, sizeof *mine, MPI_BYTE, 0, MPI_COMM_WORLD);
    for (int i = 0; !rank && i < ranks; i++) {
        print_traffic("rank", i, all[i].opening, all[i].closing);
        printf("; peak %.1f MiB, %.1f before the open\n", all[i].peak, all[i].before);
    }
}

int main(int argc, char **argv)
{
    int rank, ranks, files = 2;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    require(ranks <= MAX_RANKS, "too many ranks");
    long long streams = argc == 4 ? strtoll(argv[3], NULL, 10) : 0;
    require(streams >= 2LL * ranks && streams <= 100000000, "usage: scale FILE w|r STREAMS");

    int first = (int)(streams * rank / ranks), count = (int)(streams * (rank + 1) / ranks) - first;
    require(count > 0, "a rank without streams");
    int *labels = calloc(count, sizeof *labels), *homes = calloc(count, sizeof *homes);
    int *places = calloc(count, sizeof *places), half = (int)((streams + 1) / 2);
    sion_int64 *chunks = calloc(count, sizeof *chunks);
    require(labels && homes && places && chunks, "out of memory");
    for (int i = 0; i < count; i++) {
        labels[i] = first + i;
        homes[i] = labels[i] / half;
        places[i] = labels[i] % half;
        chunks[i] = 64;
    }

    sion_int32 block = 64;
    struct figures figures = {.before = peak_mib()};
    double start = time_together();
    int sid = sion_paropen_mapped_mpi(argv[1], argv[2], &files, MPI_COMM_WORLD, &count, &labels,
                                      &chunks, &homes, &places, &block, NULL);
    require(sid >= 0, "cannot open");
    double opened = time_together();
    figures.opening = take_traffic();
    for (int i = 0; i < count; i++) {
        require(sion_seek(sid, labels[i], SION_CURRENT_BLK, SION_CURRENT_POS), "cannot seek");
        move_label(sid, labels[i], *argv[2] == 'w');
    }
    double moved = time_together();
    require(sion_parclose_mapped_mpi(sid) == SION_SUCCESS, "cannot close");
    double closed = time_together();
    figures.closing = take_traffic();
    figures.peak = peak_mib();

    if (!rank)
        printf("%lld streams, %s: open %.3f s, data %.3f s, close %.3f s\n", streams, argv[2],
               opened - start, moved - opened, closed - moved);
    print_ranks(&figures, rank, ranks);
    free(labels);
    free(homes);
    free(places);
    free(chunks);
    return MPI_Finalize();
}
