# shellcheck shell=sh
# Sourced by bootstrap and the CI scripts: finds out what a machine lacks and, on Debian and
# Ubuntu, installs it. What is there already counts, wherever it came from.

# present KIND:NAME
present() {
    name=${1#*:}
    case $1 in
    program:*) command -v "${name%% *}" ;; # CC may be "ccache gcc"
    header:*) echo "#include <$name>" | ${CC:-cc} -E - ;;
    debian:*) [ "$(dpkg-query -W -f '${db:Status-Status}' "$name")" = installed ] ;;
    esac >/dev/null 2>&1
}

apt_get() {
    if [ "$(id -u)" -eq 0 ]; then
        DEBIAN_FRONTEND=noninteractive apt-get "$@"
    else
        sudo env DEBIAN_FRONTEND=noninteractive apt-get "$@"
    fi
}

# provide NEED...: each is KIND:NAME=PACKAGE, or the name of a Debian package alone.
# Fails, naming the packages, if some are missing and cannot be installed.
provide() {
    missing=
    for need; do
        case $need in
        *=*) present "${need%=*}" || missing="$missing ${need#*=}" ;;
        *) present "debian:$need" || missing="$missing $need" ;;
        esac
    done
    [ -n "$missing" ] || return 0

    if present program:apt-get; then
        echo "Installing$missing"
        # One unreachable source makes the update fail, though the others may have all we need.
        apt_get -qq update || :
        # shellcheck disable=SC2086 # a word for each package
        apt_get -qq install -y --no-install-recommends $missing >/dev/null && return
    fi
    echo "Missing here, by their names in Debian:$missing" >&2
    return 1
}

provide_for_build() {
    provide "program:${CC:-cc}=gcc" header:stdio.h=libc6-dev program:make=make \
        program:objcopy=binutils program:pkg-config=pkg-config \
        program:autoconf=autoconf program:automake=automake program:libtoolize=libtool \
        header:isa-l/crc.h=libisal-dev \
        "program:${MPICC:-mpicc}=libopenmpi-dev" program:mpiexec=openmpi-bin
}

provide_optional() {
    provide "$@" || echo "Going on: the tests that need those will be skipped." >&2
}

# All that configure looks for.
provide_for_test_build() {
    provide header:CUnit/Basic.h=libcunit1-dev "program:${FC:-gfortran}=gfortran" \
        "program:${CXX:-c++}=g++" || return

    set -- header:blosc.h=libblosc-dev
    # Debian's HDF5 would bring Open MPI with it, and make that the machine's default MPI.
    if present debian:libopenmpi-dev; then
        set -- "$@" libhdf5-openmpi-dev program:h5dump=hdf5-tools program:ncdump=netcdf-bin
    fi
    provide_optional "$@"
}

provide_for_tests() {
    provide_for_test_build && provide program:flock=util-linux || return
    provide_optional program:cmake=cmake program:valgrind=valgrind program:strace=strace time \
        python3-numpy python3-crc32c python3-blosc python3-pytest python3-matplotlib \
        python3-pip python3-setuptools python3-wheel python3-h5py || return
    # Debian's mpi4py would bring Open MPI with it too.
    if present debian:libopenmpi-dev; then
        provide_optional python3-mpi4py
    fi
    # With pandas, these take too long to install for every run.
    [ -z "${SION_TEST_FULL:-}" ] || provide_optional python3-xarray python3-dask
}
