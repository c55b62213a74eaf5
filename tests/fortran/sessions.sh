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
#define MPI_Comm_f2c(handle) (100 + (handle))
typedef int MPI_Comm, MPI_Fint;
END
cat >convert.c <<'END'
#include <stdio.h>
#include "communicator.h"
int main(void) { return printf("%d %d\n", communicator_of(0), communicator_of(3)) < 0; }
END

# converts EXPECTED FLAG...
converts() {
    $CC -I. -I"$top_srcdir/fortran" "${@:2}" convert.c -o convert
    [[ $(./convert) == "$1" ]] || fail "with '${*:2}', handles 0 and 3 become $(./convert)"
}

converts '100 103'
converts '-1 103' -DOPEN_MPI
