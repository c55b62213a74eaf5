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
    provide_for_test_build
    mkdir -p "$folder"
    [[ -f $folder/Makefile ]] || (cd "$folder" && ../configure --quiet "$@")
}

# expand_in FOLDER TEXT: prints the words that FOLDER's Makefile makes of TEXT, one to a line.
expand_in() {
    make -s -C "$1" Makefile >/dev/null
    make -s -C "$1" words --eval "words: ; @printf '%s\n' $2"
}

# The tests that use a distributed file system and network namespaces are skipped without these.
provide_for_cluster_tests() {
    provide glusterfs-server glusterfs-client program:ip=iproute2 program:getfattr=attr
}

# tests/examples/real-slurm.sh is skipped without these.
provide_for_slurm_tests() {
    provide slurmctld slurmd slurm-client munge program:ip=iproute2
}

# The test on a real NFS server boots Debian's kernel for x86-64, and is skipped without these.
provide_for_nfs_server() {
    provide_optional qemu-system-x86 linux-image-amd64 busybox-static cpio kmod e2fsprogs \
        nfs-kernel-server iproute2
}
