# shellcheck shell=bash
# A handle from an MPI 4 session is converted, though MPI_Init was never called. The MPI at hand
# may have no sessions, so a header stands in for one that has.

# shellcheck source=tests/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

cat >mpi.h <<'END'
#define MPI_VERSION 4
#define MPI_COMM_NULL (-1)
#define MPI_Initialized(flag) (*(flag) = 0)
#define MPI_Finalized(flag) (*(flag) = 0)
typedef int MPI_Comm;
#ifdef MPI_ABI_VERSION
#define MPI_Comm_fromint(handle) (200 + (handle))
#else
#define MPI_Comm_f2c(handle) (100 + (handle))
typedef int MPI_Fint;
#endif
END
cat >convert.c <<'END'
#include <stdio.h>
#include "communicator.h"
int main(void) { return printf("%d %d\n", communicator_of(0), communicator_of(5000)) < 0; }
END

# converts EXPECTED FLAG...
converts() {
    $CC -I. -I"$top_srcdir/fortran" "${@:2}" convert.c -o convert
    [[ $(./convert) == "$1" ]] || fail "with '${*:2}', handles 0 and 5000 become $(./convert)"
}

converts '100 5100'
converts '-1 5100' -DOPEN_MPI
converts '-1 5200' -DMPI_ABI_VERSION=1
