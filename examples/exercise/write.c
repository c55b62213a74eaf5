/* Every rank writes a different number of integers into one container. */
#include <mpi.h>
#include <sion.h>
#include <stdbool.h>
#include <stdio.h>

enum { RECORD = 100 };

static bool write_records(int sid, int rank)
{
    for (int first = 0; first < 1000 * (rank + 1); first += RECORD) {
        int record[RECORD];
        for (int i = 0; i < RECORD; i++)
            record[i] = rank + first + i;
        if (sion_fwrite(record, sizeof *record, RECORD, sid) != RECORD)
            return false;
    }
    return true;
}

static bool write_container(const char *name)
{
    int nfiles = 1;
    int rank;
    MPI_Comm unused = MPI_COMM_NULL;
    sion_int64 chunksize = 8192; /* a rank that has more to write gets further chunks */
    sion_int32 fsblksize = -1;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int sid = sion_paropen_mpi(name, "bw", &nfiles, MPI_COMM_WORLD, &unused, &chunksize, &fsblksize,
                               &rank, NULL, NULL);
    if (sid < 0)
        return false;

    bool written = write_records(sid, rank);
    return sion_parclose_mpi(sid) == SION_SUCCESS && written;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        (void)fputs("usage: write CONTAINER\n", stderr);
        return 1;
    }
    MPI_Init(&argc, &argv);
    bool written = write_container(argv[1]);
    MPI_Finalize();
    return written ? 0 : 1;
}
