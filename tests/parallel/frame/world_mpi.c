/* MPI_COMM_WORLD, watched through the profiling interface: which calls the library makes, and from
 * which thread. The tests call PMPI_ themselves, so that only the library is counted. */
#include <pthread.h>
#include <time.h>

#include "ranks.h"

static pthread_t main_thread;
static int collectives, communicators;

void world_begin(void)
{
    int provided;
    main_thread = pthread_self();
    PMPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    PMPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &world.size);
}

void world_end(void)
{
    PMPI_Finalize();
}

/* Ranks outside a team wait here. They sleep, to leave the cores to those at work. */
int world_sum(int value)
{
    MPI_Request request;
    PMPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
    for (int done = 0; PMPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;)
        nanosleep(&(struct timespec){.tv_nsec = 300000}, NULL);
    return value;
}

int world_communicators(void)
{
    return communicators;
}

int collective_calls(void)
{
    return collectives;
}

/* NOLINTBEGIN: the macros take parameter lists. */
#define LIST(...) __VA_ARGS__

#define WATCH(name, parameters, arguments, afterwards)                                             \
    int MPI_##name parameters                                                                      \
    {                                                                                              \
        CHECK(pthread_equal(pthread_self(), main_thread));                                         \
        int result = PMPI_##name arguments;                                                        \
        afterwards;                                                                                \
        return result;                                                                             \
    }

#define COLLECTIVE(name, nonblocking, parameters, arguments)                                       \
    WATCH(name, parameters, arguments, collectives++)                                              \
    WATCH(nonblocking, (LIST parameters, MPI_Request * request), (LIST arguments, request),        \
          collectives++)

#define CONSTRUCTOR(name, parameters, arguments)                                                   \
    WATCH(name, parameters, arguments, (collectives++, communicators += *made != MPI_COMM_NULL))

/* The parts of which the signatures are made, as parameters and as arguments. */
#define FROM const void *from, int m, MPI_Datatype s
#define FROM_EACH const void *from, const int m[], const int at[], MPI_Datatype s
#define TO void *to, int n, MPI_Datatype t
#define TO_EACH void *to, const int n[], const int into[], MPI_Datatype t
#define SUMMING const void *from, TO, MPI_Op op
#define F from, m, s
#define FE from, m, at, s
#define T to, n, t
#define TE to, n, into, t

/* clang-format off */
COLLECTIVE(Barrier, Ibarrier, (MPI_Comm c), (c))
COLLECTIVE(Bcast, Ibcast, (TO, int root, MPI_Comm c), (T, root, c))
COLLECTIVE(Gather, Igather, (FROM, TO, int root, MPI_Comm c), (F, T, root, c))
COLLECTIVE(Gatherv, Igatherv, (FROM, TO_EACH, int root, MPI_Comm c), (F, TE, root, c))
COLLECTIVE(Scatter, Iscatter, (FROM, TO, int root, MPI_Comm c), (F, T, root, c))
COLLECTIVE(Scatterv, Iscatterv, (FROM_EACH, TO, int root, MPI_Comm c), (FE, T, root, c))
COLLECTIVE(Allgather, Iallgather, (FROM, TO, MPI_Comm c), (F, T, c))
COLLECTIVE(Allgatherv, Iallgatherv, (FROM, TO_EACH, MPI_Comm c), (F, TE, c))
COLLECTIVE(Alltoall, Ialltoall, (FROM, TO, MPI_Comm c), (F, T, c))
COLLECTIVE(Alltoallv, Ialltoallv, (FROM_EACH, TO_EACH, MPI_Comm c), (FE, TE, c))
COLLECTIVE(Reduce, Ireduce, (SUMMING, int root, MPI_Comm c), (from, T, op, root, c))
COLLECTIVE(Allreduce, Iallreduce, (SUMMING, MPI_Comm c), (from, T, op, c))
COLLECTIVE(Scan, Iscan, (SUMMING, MPI_Comm c), (from, T, op, c))
COLLECTIVE(Exscan, Iexscan, (SUMMING, MPI_Comm c), (from, T, op, c))
COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, (SUMMING, MPI_Comm c), (from, T, op, c))

CONSTRUCTOR(Comm_dup, (MPI_Comm c, MPI_Comm *made), (c, made))
CONSTRUCTOR(Comm_idup, (MPI_Comm c, MPI_Comm *made, MPI_Request *r), (c, made, r))
CONSTRUCTOR(Comm_create, (MPI_Comm c, MPI_Group g, MPI_Comm *made), (c, g, made))
CONSTRUCTOR(Comm_create_group, (MPI_Comm c, MPI_Group g, int tag, MPI_Comm *made), (c, g, tag, made))
CONSTRUCTOR(Comm_split, (MPI_Comm c, int colour, int key, MPI_Comm *made), (c, colour, key, made))
CONSTRUCTOR(Comm_split_type, (MPI_Comm c, int type, int key, MPI_Info i, MPI_Comm *made),
            (c, type, key, i, made))
WATCH(Comm_free, (MPI_Comm *c), (c), (collectives++, communicators--))

WATCH(Send, (FROM, int peer, int tag, MPI_Comm c), (F, peer, tag, c), )
WATCH(Isend, (FROM, int peer, int tag, MPI_Comm c, MPI_Request *r), (F, peer, tag, c, r), )
WATCH(Recv, (TO, int peer, int tag, MPI_Comm c, MPI_Status *status), (T, peer, tag, c, status), )
WATCH(Irecv, (TO, int peer, int tag, MPI_Comm c, MPI_Request *r), (T, peer, tag, c, r), )
WATCH(Comm_rank, (MPI_Comm c, int *rank), (c, rank), )
WATCH(Comm_size, (MPI_Comm c, int *size), (c, size), )
/* clang-format on */
/* NOLINTEND */
