# shellcheck shell=bash
# The module sion: alone, on ranks, and in the program that the manual shows.

# shellcheck source=tests/fortran/compile.sh
. "$(dirname "$0")/compile.sh"
require module_sion

compile_test "$FC" --f90 state.f90 -std=f2018
./program 2>log || fail "$(<log)"
while read -r message; do
    grep -qF "$message" log || fail "no message says: $message; $(<log)"
done <<'END'
there is no field v; there is no value t
scheme is "upwind", not "upwards"
no room
it must name the same entries
field w has 2 dimensions, but its shape has 1
field w has 5 elements in dimension 2, so it cannot have a halo of 3
array w: start(1) is 0, which is before the first index, 1
column atoms/w has 3 rows in its last dimension, and the set has 4
column atoms/w has 5 elements, and its offsets need 6
offsets has 4 elements, and the call needs 5
the offsets of set atoms must rise from 1 on
ids is an array of assumed size
rows is an integer(2), which cannot hold 100000
the owners of set cells go by column x, which is not saved
step is a default integer, which cannot hold 5000000000
a communicator needs the libraries of sionconfig --mpi
END

for call in open restore step close; do
    ./program $call 2>log && fail "without ierr, a failed $call goes on"
    grep -q 'ERROR STOP.* libsion cannot [a-z ]*: .' log || fail "$call: $(<log)"
done

built mpi || exit 0
rm -r run
compile_test "$MPIFC" "--mpi --f90" state_mpi.f90
mpi_run 3 ./program first 2>log || fail "$(<log)"
for ranks in 3 4; do
    mpi_run $ranks ./program 2>log || fail "on $ranks ranks: $(<log)"
done

# The manual's program, built by its command. MPI's modules fit only the compiler that built them.
printf 'use mpi_f08\nend\n' >probe.f90
"$MPIFC" -c probe.f90 2>log || exit 0
rm -r run
manual=$top_srcdir/doc/fortran.md
awk '/^```/ && inside { exit } inside; /^```fortran/ { inside = 1 }' "$manual" >cool.f90
eval "$MPIFC $(sed -n 's/^mpif90 //p' "$manual")"
mpi_run 2 ./cool >first
mpi_run 3 ./cool >second
diff first <(echo 'from step 0') || fail "the manual's program does not start afresh"
diff second <(echo 'from step 100') || fail "the manual's program does not restart"
