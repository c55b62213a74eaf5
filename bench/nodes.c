/* Usage: nodes BYTES WORDS
 *
 * Each rank is a node whose disk is its working folder. It writes BYTES with WORDS in the mode, and
 * reads them back. If there are words, rank 1 loses its files in between. Prints the seconds of
 * both, from open to close. */
#include <glob.h>
#include <unistd.h>

#include "must.h"
#include "sion.h"

static int rank;

static double seconds_of(const char *direction, const char *words, char *data, sion_int64 size)
{
    char mode[200];
    int files = 0, number = rank;
    sion_int32 block = -1;
    sion_int64 chunk = size;
    MPI_Comm own = MPI_COMM_SELF;
    (void)snprintf(mode, sizeof mode, "%s,%s", direction, words);
    double start = time_together();
    int sid = sion_paropen_mpi("state", mode, &files, MPI_COMM_WORLD, &own, &chunk, &block, &number,
                               NULL, NULL);
    MUST(*direction == 'w' ? sion_fwrite(data, size, 1, sid) : sion_fread(data, size, 1, sid));
    MUST(sion_parclose_mpi(sid));
    return time_together() - start;
}

static void lose_files(void)
{
    glob_t found;
    MUST(!glob("state*", 0, NULL, &found));
    for (size_t i = 0; i < found.gl_pathc; i++)
        MUST(!unlink(found.gl_pathv[i]));
    globfree(&found);
}

int main(int argc, char **argv)
{
    char node[16];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MUST(argc == 3 && snprintf(node, sizeof node, "%d", rank) > 0 && !setenv("SION_NODE", node, 1));
    sion_int64 size = strtoll(argv[1], NULL, 10);
    char *data = size > 0 ? aligned_alloc(4096, (size + 4095) / 4096 * 4096) : NULL;
    MUST(data);

    /* The first pass loads libraries and touches fresh memory, so the second counts. */
    for (int pass = 0; pass < 2; pass++) {
        for (sion_int64 i = 0; i < size; i++)
            data[i] = (char)(i % 251 + rank);
        double write = seconds_of("w", argv[2], data, size);
        memset(data, 0, size);
        if (rank == 1 && *argv[2])
            lose_files();
        double read = seconds_of("r", argv[2], data, size);
        for (sion_int64 i = 0; i < size; i++)
            MUST(data[i] == (char)(i % 251 + rank));
        lose_files();
        MUST(rank != 0 || pass == 0 || printf("%.9f %.9f\n", write, read) > 0);
    }
    free(data);
    return MPI_Finalize() != MPI_SUCCESS;
}
