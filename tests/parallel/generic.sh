#!/bin/bash
# The generic interface, with pthreads as ranks. Arguments pick tests by name.

# shellcheck source=tests/parallel/frame/run.sh
. "$(dirname "$0")/frame/run.sh"

alone generic "$@"
alone locks
