#!/bin/bash
# One job over three hosts, each a set of namespaces with a disk of its own, and Open MPI over TCP.
# Their network is a bridge in a further namespace, with no way out.

# shellcheck source=tests/resilience/common.sh
. "$(dirname "$0")/common.sh"

if [[ ${1:-} != inside ]]; then
    require mpi
    require_root ip nsenter
    [[ $($MPIEXEC --version) == *"Open"* ]] || skip "the hosts are started through Open MPI"
    # Whatever is left running ends with the first process of the PID namespace.
    unshare --net --mount-proc --pid --fork --kill-child \
        bash "$top_srcdir/tests/resilience/hosts.sh" inside
    exit
fi

subnet=192.0.2
disk=$scratch/disk

on_host() {
    nsenter --net="$scratch/$1.net" --mount="$scratch/$1.mount" --uts="$scratch/$1.uts" "${@:2}"
}

# A host lasts as long as its first process.
add_host() {
    local host=$subnet.$1 pid
    read -r pid < <(unshare --net --mount --uts sh -c 'echo $$; exec sleep infinity')
    ln -s "/proc/$pid/ns/net" "$host.net"
    ln -s "/proc/$pid/ns/mnt" "$host.mount"
    ln -s "/proc/$pid/ns/uts" "$host.uts"
    ip link add name "port$1" up master switch type veth peer name eth0 netns "$pid"
    on_host "$host" hostname "host$1"
    on_host "$host" ip link set lo up
    on_host "$host" ip address add "$host/24" dev eth0
    on_host "$host" ip link set eth0 up
    on_host "$host" mount -t tmpfs disk "$disk"
}

lose_disk() {
    on_host "$subnet.$1" find "$disk" -type f -delete
}

# holds HOST FILE...
holds() {
    local files
    files=$(LC_ALL=C on_host "$subnet.$1" ls "$disk" | xargs)
    [[ $files == "${*:2}" ]] || fail "host $1 holds '$files', not '${*:2}'"
}

# Ranks are dealt out in turn, so a host's two are not neighbours.
launch() {
    OMPI_MCA_btl=self,tcp OMPI_MCA_plm_rsh_agent=$scratch/remote-shell \
        OMPI_MCA_plm_rsh_no_tree_spawn=1 OMPI_MCA_rtc=^hwloc \
        mpi_run 6 --host "$subnet.1:2,$subnet.2:2,$subnet.3:2" --map-by node -wdir "$disk" "$@"
}

export scratch
export -f on_host
cat >remote-shell <<'END'
#!/bin/bash
on_host "$1" bash -c "${*:2}"
END
chmod +x remote-shell

mkdir "$disk"
ip link set lo up
ip link add name switch up type bridge || skip "this kernel has no bridges"
ip address add "$subnet.254/24" dev switch
for host in 1 2 3; do
    add_host $host
done

prints "" write bw,nodefiles 1 1
holds 1 state.sion
holds 2 state.sion.000001
holds 3 state.sion.000002
prints "generation 1" read br

prints "" write bw,nodefiles,buddy=1,atomic 1 2
holds 1 state.sion state.sion_BUDDY_00.000001
holds 2 state.sion.000001 state.sion_BUDDY_00.000002
holds 3 state.sion.000002 state.sion_BUDDY_00
lose_disk 1
prints "generation 2" read br,nodefiles,buddy=1
holds 1 state.sion state.sion_BUDDY_00.000001
lose_disk 2
prints "generation 2" read br,buddy=1
lose_disk 1
lose_disk 2
is_refused 6 read br,buddy=1

prints "" write bw,buddy=2 0 3
lose_disk 1
lose_disk 3
prints "generation 3" read br,buddy=2
