#!/bin/bash
# Threads that are ranks, or that share handles, run under Helgrind.

# shellcheck source=tests/parallel/frame/run.sh
. "$(dirname "$0")/frame/run.sh"

[[ $CFLAGS != *-fsanitize=* ]] || skip "Valgrind cannot run a sanitized program"
command -v valgrind >/dev/null || skip "Valgrind is not installed"

# Helgrind does not see the lock under which glibc hands an old stack to a new thread.
export GLIBC_TUNABLES=glibc.pthread.stack_cache_size=0

# Tests run in the order of linking. The first has one task, so that ISA-L picks its CRC routine,
# which it does on first use and without a lock, before there are several.
run timeout 300 "$top_builddir/libtool" --mode=execute \
    valgrind --quiet --tool=helgrind --error-exitcode=1 --log-fd=1 "$programs/generic" \
    an_api_needs otf2 side_by_side several_containers merging_appends may_overlap one_task_is_refused
