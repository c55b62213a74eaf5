#!/bin/bash
# Damage, deaths and power cuts, with pthreads as ranks. Arguments pick tests by name.

# shellcheck source=tests/resilience/common.sh
. "$(dirname "$0")/common.sh"

run timeout 600 "$programs/threads" "$@"
