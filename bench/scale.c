/* Times a mapped open and close of many streams in two files, and prints each rank's peak memory.
 * Usage: scale FILE w|r STREAMS. Every stream holds its own number. */
#include <stdbool.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "sion_mpi.h"

static void require(bool ok, const char *what)
{
    if (ok)
        return;
    fprintf(stderr, "scale: %s\n", what);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

static double peak_mib(void)
{
    struct rusage usage;
    require(!getrusage(RUSAGE_SELF, &usage), "cannot measure memory");
    return (double)usage.ru_maxrss / 1024;
}

static double time_together(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime();
}

static bool move_label(int sid, int label, bool writes)
{
    int found = -1;
    if (sion_seek(sid, label, SION_CURRENT_BLK, SION_CURRENT_POS) != SION_SUCCESS)
        return false;
    return writes ? sion_fwrite(&label, sizeof label, 1, sid) == 1
                  : sion_fread(&found, sizeof found, 1, sid) == 1 && found == label;
}

int main(int argc, char **argv)
{
    int rank, ranks, files = 2;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    long long streams = argc == 4 ? strtoll(argv[3], NULL, 10) : 0;
    require(streams >= 2LL * ranks && streams <= 100000000, "usage: scale FILE w|r STREAMS");

    int first = (int)(streams * rank / ranks), count = (int)(streams * (rank + 1) / ranks) - first;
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
    double before = peak_mib(), start = time_together();
    int sid = sion_paropen_mapped_mpi(argv[1], argv[2], &files, MPI_COMM_WORLD, &count, &labels,
                                      &chunks, &homes, &places, &block, NULL);
    require(sid >= 0, "cannot open");
    double opened = time_together();
    for (int i = 0; i < count; i++)
        require(move_label(sid, labels[i], *argv[2] == 'w'), "cannot move a stream's data");
    double moved = time_together();
    require(sion_parclose_mapped_mpi(sid) == SION_SUCCESS, "cannot close");
    double closed = time_together();

    if (!rank)
        printf("%lld streams, %s: open %.3f s, data %.3f s, close %.3f s\n", streams, argv[2],
               opened - start, moved - opened, closed - moved);
    printf("  rank %d: peak %.1f MiB, of which %.1f before the open\n", rank, peak_mib(), before);
    free(labels);
    free(homes);
    free(places);
    free(chunks);
    return MPI_Finalize();
}
