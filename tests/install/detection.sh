#!/usr/bin/env bash
# Real clients' build systems find the installation, each in its own way.

# shellcheck source=tests/install/clients.sh
. "$(dirname "$0")/clients.sh"

# keep PATTERN FLAG...: those words of sionconfig's output that start with PATTERN.
keep() {
    sionconfig "${@:2}" | tr ' ' '\n' | grep -E -- "^($1)" | xargs
}

# find_libraries NAME...: their full paths, as CMake's find_library gives them.
find_libraries() {
    local name
    for name; do
        compgen -G "$prefix/lib/lib${name#-l}.so" || compgen -G "$prefix/lib/lib${name#-l}.a" ||
            fail "there is no library $name"
    done
}

# links_calls LIBS FUNCTION...: as AC_CHECK_LIB does, with a plain compiler and no header.
links_calls() {
    {
        printf 'char sion_%s(void);\n' "${@:2}"
        printf 'int main(void) { return 0 %s; }\n' "$(printf '+ sion_%s()' "${@:2}")"
    } >conftest.c
    # shellcheck disable=SC2086 # a list of words
    ${compiler:-$CC} conftest.c $1 -o conftest || fail "cannot link ${*:2} with $1"
}

cxx=c++
built cxx || cxx=c
include=-I$prefix/include
fti_names=(sionmpi_64 siongen_64 sionser_64 sioncom_64 sioncom_64_lock_none)

nest() {
    local interface words libraries
    [[ $(sionconfig --version) =~ ^SIONlib\ Version\ 1\.[0-9]\.[0-9]\  ]] || fail "the version"
    for interface in "${interfaces[@]:1}"; do
        read -ra words <<<"$(keep -l --cxx "--$interface" --gcc --libs)"
        libraries=$(find_libraries "${words[@]}")
        try_client "$interface" $cxx "$include $(keep -D --cxx "--$interface" --gcc --cflags)" \
            "$libraries"
    done
}

# A Python extension: the library goes into a shared object, which has to be complete.
nest_reader() {
    # shellcheck disable=SC2046 # lists of words
    $CC -shared -fPIC -Wl,-z,defs -Dmain=extension $(sionconfig --cflags --gcc --ser) \
        "$clients/ser.c" $(sionconfig --libs --gcc --ser) -o extension.so
    echo 'int extension(void); int main(void) { return extension(); }' |
        $CC -x c - -x none ./extension.so -o host
    run_client ser ./host
}

otf2() {
    links_calls "$(keep '-L|-l' --be --gen --threadsafe --64 --libs)" generic_paropen \
        generic_paropen_mapped generic_create_api fwrite_key key_full_scan dup
    # shellcheck disable=SC2046 # a list of words
    printf '#include <sion.h>\n_Static_assert(SION_MAIN_VERSION == 1, "version");\n' |
        $CC $(sionconfig --fe --gen --threadsafe --cflags) -fsyntax-only -x c -
}

older_score_p() {
    links_calls "$(keep '-L|-l' --fe --ser --32 --libs)" ensure_free_space feof \
        bytes_avail_in_block seek_fp open open_rank get_locations
    built mpi || return 0
    compiler=$MPICC links_calls "$(keep '-L|-l' --be --mpi --64 --libs)" paropen_mpi
}

seissol() {
    try_client mpi $cxx "$(keep -I/ --cxx --mpi --cflags)" "$(keep '-L|-l' --cxx --mpi --libs --64)"
}

# Its questions include those of the CCPP single-column model.
pdi() {
    local interface language output words
    for interface in ser omp mpi ompi; do
        for language in c cxx f77 f90; do
            output=$(sionconfig --$interface --$language --cflags --foobar 2>&1)
            [[ $output =~ ^-I/[^\ ]+(\ -[ID][^\ ]+)+$ ]] || fail "$interface $language: $output"
            read -ra words <<<"$(keep -l --$interface --$language --libs)"
            if [[ " ${interfaces[*]} " == *" $interface "* ]] &&
                { [[ $language == c* ]] || built fortran; }; then
                find_libraries "${words[@]}" >/dev/null
            fi
        done
    done
}

fti() {
    local libraries
    libraries=$(find_libraries "${fti_names[@]}")
    try_client mpi c "$include -DSION_DEBUG -D_SION_LINUX -DSION_MPI" "$libraries"
}

extrae() {
    try_client mpi c "$include" \
        "-L$prefix/lib -lsionmpi_64 -lsionser_64 -lsioncom_64 -lsioncom_64_lock_none"
}

dune() {
    local suffix
    for suffix in '' _64; do
        try_client ser $cxx "$include" "-L$prefix/lib -lsionser$suffix"
        built mpi || continue
        try_client mpi c "$include -DSION_MPI" "-L$prefix/lib -lsion$suffix -lsionser$suffix"
    done
}

hand_written_makefile() {
    try_client ser c "$(sionconfig -cflags -be -64)" "$(sionconfig -libs -be -64)"
    built mpi && built fortran || return 0
    cat >conftest.f90 <<'END'
program conftest
    use sion_f90_mpi
    integer :: status
    call fsion_parclose_mpi(-1, status)
end program
END
    $MPIFC "$include" "$include/mod_64" conftest.f90 -L"$prefix/lib" \
        -lsion{mpi,ser}_{f90,f77}_64 -lsionmpi_cxx_64 "${fti_names[@]/#/-l}" -o conftest
}

rows=(nest nest_reader otf2 older_score_p pdi dune hand_written_makefile)
! built mpi || rows+=(seissol fti extrae)
for row in "${rows[@]}"; do
    echo "$row"
    $row
done
