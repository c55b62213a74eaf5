/* An MPI job for the scripts to start, kill and start again, on the container "state.sion":
 *
 *     job write MODE FILES GENERATION [RANK CALL NTH]   that rank dies at its nth such call
 *     job abandon MODE FILES GENERATION                 all flush, then rank 0 dies
 *     job read MODE                                     prints the generation, if it is whole
 *     job repair MODE                                   the same, after sion_repair
 *
 * Each rank that fails prints "failed". Ranks that share memory count as a node. */
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "../support/payload.h"
#include "death.h"
#include "sion.h"

#define NAME "state.sion"

/* More than a message or a buffer holds, and several chunks. */
enum { PIECE = 300000, PIECES = 5, CHUNK = 2 * PIECE, GENERATIONS = 10 };

static int rank;
static unsigned char data[PIECE];

static int number(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

static int payload_of(int generation)
{
    return GENERATIONS * rank + generation;
}

static int open_container(const char *mode, int nfiles)
{
    MPI_Comm node;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    sion_int64 chunksize = CHUNK;
    sion_int32 fsblksize = -1;
    int label = rank;
    int sid = sion_paropen_mpi(NAME, mode, &nfiles, MPI_COMM_WORLD, &node, &chunksize, &fsblksize,
                               &label, NULL, NULL);
    MPI_Comm_free(&node);
    return sid;
}

static bool write_container(const char *mode, int nfiles, int generation, bool abandons)
{
    int sid = open_container(mode, nfiles);
    bool written = sid >= 0;
    for (int64_t i = 0; sid >= 0 && i < PIECES; i++) {
        payload_fill(data, payload_of(generation), i * PIECE, PIECE);
        written &= sion_coll_fwrite(data, PIECE, 1, sid) == 1;
    }
    if (abandons) {
        if (!written || !sion_flush(sid))
            abort();
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 0)
            raise(SIGKILL);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    return sid >= 0 && sion_parclose_mpi(sid) && written;
}

static bool read_container(const char *mode)
{
    int sid = open_container(mode, 0), generation = 0;
    if (sid < 0)
        return false;
    int whole = true;
    for (int64_t i = 0; i < PIECES; i++) {
        whole &= sion_coll_fread(data, PIECE, 1, sid) == 1;
        if (i == 0) {
            while (generation < GENERATIONS && data[0] != payload_byte(payload_of(generation), 0))
                generation++;
            MPI_Bcast(&generation, 1, MPI_INT, 0, MPI_COMM_WORLD);
        }
        whole &= payload_matches(data, payload_of(generation), i * PIECE, PIECE);
    }
    whole &= sion_feof(sid) == 1;
    whole &= sion_parclose_mpi(sid);
    MPI_Allreduce(MPI_IN_PLACE, &whole, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    if (rank == 0)
        printf(whole ? "generation %d\n" : "wrong data in generation %d\n", generation);
    return whole;
}

static bool run(int argc, char **argv)
{
    if (argc == 8 && rank == number(argv[5]))
        die_at(argv[6], number(argv[7]));
    if (argc >= 5)
        return write_container(argv[2], number(argv[3]), number(argv[4]),
                               strcmp(argv[1], "abandon") == 0);
    if (argc != 3)
        abort();
    if (strcmp(argv[1], "repair") == 0 && rank == 0 && sion_repair(NAME, "", NULL, NULL) < 1)
        abort();
    MPI_Barrier(MPI_COMM_WORLD);
    return read_container(argv[2]);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    /* A refusal is no failure of the job, which the launcher would be slow to end. */
    if (!run(argc, argv))
        puts("failed");
    MPI_Finalize();
    return EXIT_SUCCESS;
}
