/* Handles that outlive MPI, and a program that MPI_Initialized knows nothing of, as with sessions.
 * The exit status tells whether all went as promised. */
#include <mpi.h>
#include <string.h>

#include "sion.h"

static int hides_mpi_init;

int MPI_Initialized(int *started)
{
    int result = PMPI_Initialized(started);
    *started &= !hides_mpi_init;
    return result;
}

static int open_on(MPI_Comm comm, const char *name, const char *mode)
{
    return sion_paropen_mpi(name, mode, &(int){1}, comm, &comm, &(sion_int64){100},
                            &(sion_int32){-1}, &(int){0}, NULL, NULL);
}

static int failed_for_lack_of_mpi(int failed)
{
    return failed && strstr(sion_last_error(), "MPI is not running");
}

int main(int argc, char **argv)
{
    MPI_Comm own;
    int right = failed_for_lack_of_mpi(open_on(MPI_COMM_WORLD, "early", "bw") < 0);
    MPI_Init(&argc, &argv);
    MPI_Comm_dup(MPI_COMM_WORLD, &own);
    hides_mpi_init = 1;
    right &= sion_parclose_mpi(open_on(own, "session", "bw")) == 1;
    hides_mpi_init = 0;

    int reader = open_on(own, "session", "br"), writer = open_on(own, "late", "bw");
    int merger = open_on(own, "merged", "bw,collective,cmerge");
    right &= sion_fwrite("data", 4, 1, writer) == 1;
    MPI_Finalize();
    right &= failed_for_lack_of_mpi(!sion_startof_transaction_mpi(reader));
    right &= failed_for_lack_of_mpi(!sion_coll_fwrite("data", 4, 1, merger));
    right &= failed_for_lack_of_mpi(!sion_parclose_mpi(reader));
    right &= failed_for_lack_of_mpi(!sion_parclose_mpi(writer));
    right &= failed_for_lack_of_mpi(!sion_parclose_mpi(merger));
    return !right;
}
