# shellcheck shell=bash
# Sourced by the scripts here, in place of ../common.sh.

# shellcheck source=tests/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

unset "${!SLURM_@}"
sionrun=$top_builddir/tools/sionrun
# shellcheck disable=SC2034 # the scripts use it
solver=$top_builddir/tests/run/solver

# ends STATUS ARGUMENT...: runs sionrun. The job's output is in "out", and the events in "log".
ends() {
    local status=0
    timeout --kill-after=5 60 "$sionrun" "${@:2}" >out 2>log || status=$?
    ((status == $1)) || fail "exit status $status, not $1: $(<log)"
    ! compgen -G 'run/.sion-launch-*' || fail "the launch's note is left"
}

tells() {
    grep -qF -- "$1" log || fail "expected \"$1\" in: $(<log)"
}

# went_on_from STEP...: for each start that has restored.
went_on_from() {
    [[ $(sed -n 's/^from //p' out | xargs) == "$*" ]] || fail "not from $*: $(<out) $(<log)"
}

started() {
    [[ $(stat -c %s starts) == "$1" ]] || fail "$(stat -c %s starts) starts, not $1: $(<log)"
}

holds() {
    [[ $(find run -maxdepth 1 -name 'step-*.sion' | sort | sed -E 's/.*step-0*([0-9]+).*/\1/' | xargs) == "$*" ]] ||
        fail "not the steps $*: $(ls run) $(<log)"
}

await() {
    local deadline=$((SECONDS + 30))
    until "$@"; do
        ((SECONDS < deadline)) || fail "gave up waiting for $*: $(<log)"
        sleep 0.02
    done
}

is_gone() {
    [[ ! -e /proc/$1 || $(<"/proc/$1/stat") == *') Z '* ]]
}

# in_slurm SECONDS [NODES]: from now on, sionrun is in a job with so much time. The file "nodes" has
# the number of its nodes and processors, and their names.
in_slurm() {
    mkdir -p bin
    echo "$((EPOCHSECONDS + $1))" >end
    echo "${2:-3 12 n[1-3]}" >nodes
    cat >bin/squeue <<END
#!/bin/sh
echo "43 0 1 1 n9"; echo "42 \$(cat "$PWD/end") \$(cat "$PWD/nodes")"
END
    printf '#!/bin/sh\necho "scontrol $*" >>asked\n' >bin/scontrol
    printf '#!/bin/sh\nexit 0\n' >bin/srun
    chmod +x bin/*
    : >asked
    export PATH=$PWD/bin:$PATH SLURM_JOB_ID=42 SLURM_NTASKS=6
}

is_requeued() {
    [[ $(<asked) == "scontrol requeue 42" ]] || fail "the job is not requeued: $(<log)"
}
