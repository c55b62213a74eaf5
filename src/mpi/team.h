/* The team of the ranks of an MPI communicator. */
#ifndef MPI_TEAM_H
#define MPI_TEAM_H

#include <mpi.h>

#include "api/parallel.h"

/* What every reduction takes the maximum of. All have one shape, so that any two can meet. */
struct reduced {
    int64_t failed;             /* counted from the last rank, so that the first has the maximum */
    int64_t call, negated_call; /* their maxima give the highest and the lowest call of any rank */
    struct maxima maxima;
};

struct mpi_team {
    struct team team;
    MPI_Comm comm; /* a duplicate, so that no message meets the program's */
    int exchanges;
    bool is_second; /* a worker's, which must not take the core from the program while it waits */
    enum call mixed[2]; /* they differ once ranks have been in these two calls at once */

    /* The reduction that is under way. The team does not move meanwhile. */
    MPI_Request request;
    struct reduced own, highest;
    struct maxima maxima; /* the result of the last start_maxima */
};

enum { TAG_MESSAGE, TAG_MESSAGE_ODD, TAG_RELAYED, TAG_RESULT, TAG_TURN, TAG_BULK };

/* Collective, unless `comm` is unusable. A failure leaves nothing to release. */
int mpi_team_init(struct mpi_team *self, MPI_Comm comm) SHARED(mpi_team_init);

/* NULL for another kind of team. */
struct mpi_team *as_mpi_team(struct team *team);

/* Turns an open's numFiles and lComm into this rank's place. */
int mpi_placing(const struct mpi_team *self, const MPI_Comm *local, struct paropen *open)
    SHARED(mpi_placing);

/* Sees to it that MPI_Finalize waits for what is staged or in the background, and stops servers. */
int mpi_wait_at_finalize(void);

/* Fails after MPI_Finalize. */
int mpi_check_running(void);

/* The same, and once the ranks have been in different calls. */
int mpi_check_usable(const struct team *team);

/* Whether MPI_Init was called, so that the predefined communicators exist. */
bool mpi_has_world(void);

int mpi_check(int result);
int mpi_broadcast(struct team *team, void *bytes, size_t size);
int mpi_transfer(struct team *team, const struct transfer *transfers, size_t count);
void mpi_relay(struct team *team, const struct relay *relay);

/* Sets *there to the rank that a process has in another communicator, or to MPI_UNDEFINED. */
int mpi_translate_rank(MPI_Comm from, int rank, MPI_Comm to, int *there);

#endif
