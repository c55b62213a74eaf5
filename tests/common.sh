# shellcheck shell=bash
# Sourced by every test script. The script stops at the first command that fails, and runs in
# $scratch, an empty folder that is removed afterwards. config.sh.in lists the other variables.
# To run one by hand, start it from the build folder.

set -euo pipefail

top_builddir=$(cd "${top_builddir:-.}" && pwd)
top_srcdir=
# shellcheck source=/dev/null
. "$top_builddir/tests/config.sh"
export top_builddir top_srcdir
unset SION_OPTIONS SION_CONFIG

scratch=$(mktemp -d "${TMPDIR:-/tmp}/sion-test.XXXXXX")
trap 'cd / && rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "FAIL: $*" >&2
    exit 1
}

skip() {
    echo "SKIP: $*" >&2
    exit 77
}

# built PART: whether mpi, omp, ompi, fortran, cxx, parutils, blosc or hdf5 is built.
built() {
    local answer=built_$1
    [[ ${!answer} == yes ]]
}

# require PART...: skips the test unless all these parts are in this build.
require() {
    local part
    for part; do
        built "$part" || skip "built without $part"
    done
}

# run_tests TEST...: each in an empty folder of its own.
run_tests() {
    local test
    for test; do
        echo "$test"
        mkdir "$scratch/$test"
        cd "$scratch/$test"
        "$test"
        cd "$scratch"
        rm -r "$test"
    done
}

# as_user COMMAND...: without root's right to ignore modes.
as_user() {
    if ((EUID == 0)); then
        setpriv --bounding-set=-dac_override,-dac_read_search "$@"
    else
        "$@"
    fi
}

# mpi_run RANKS COMMAND...: runs an MPI job on this machine, for at most MPI_TIMEOUT seconds.
# Open MPI is told to accept root and more ranks than cores, and not to probe for networks;
# other MPIs ignore these settings. No MPI frees all its memory, so leaks are not reported.
mpi_run() {
    local launcher
    read -ra launcher <<<"$MPIEXEC"
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
        OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe \
        OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 \
        OMPI_MCA_pml=ob1 OMPI_MCA_btl=${OMPI_MCA_btl:-self,vader} \
        OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_odls_base_sigkill_timeout=0 \
        OMPI_MCA_plm_rsh_agent=${OMPI_MCA_plm_rsh_agent:-false} \
        OMP_WAIT_POLICY=passive ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 \
        timeout --kill-after=5 "${MPI_TIMEOUT:-120}" "${launcher[@]}" -n "$@" </dev/null
}

# use_installation: sets $prefix to an installed libsion, puts its tools in PATH and clears
# LD_LIBRARY_PATH. All tests share one installation, which is made on first use and must not
# be changed. Its build folder is $prefix/../build.
use_installation() {
    [[ $CFLAGS != *-fsanitize=* ]] || skip "an installation is not built with sanitizers"
    prefix=$top_builddir/tests/installed/prefix
    flock "$top_builddir/tests/installed.lock" bash "$top_srcdir/tests/install/install.sh" \
        "${prefix%/*}" >install.log 2>&1 || fail "cannot install: $(tail -n 40 install.log)"
    rm install.log
    PATH=$prefix/bin:$PATH
    unset LD_LIBRARY_PATH
}
