# shellcheck shell=bash
# Sourced by the CI scripts. Each of them also runs alone, on a fresh Debian or Ubuntu machine.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=src/packaging/prerequisites.sh
. src/packaging/prerequisites.sh

# prepare_build FOLDER [ARGUMENT...]: configures FOLDER, unless that has been done.
prepare_build() {
    local folder=$1
    shift
    ./bootstrap
    provide_for_tests
    mkdir -p "$folder"
    [[ -f $folder/Makefile ]] || (cd "$folder" && ../configure --quiet "$@")
}

# The tests that use a distributed file system and network namespaces are skipped without these.
provide_for_cluster_tests() {
    provide glusterfs-server glusterfs-client program:ip=iproute2 program:getfattr=attr
}
