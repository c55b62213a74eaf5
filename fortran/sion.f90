! A program's state, described once, and all of sion_f90. doc/fortran.md shows how.
module sion
    use sion_f90
    use sion_run
    implicit none
end module
