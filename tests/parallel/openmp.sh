#!/bin/bash
# The OpenMP interface. Arguments pick tests by name.

# shellcheck source=tests/parallel/frame/run.sh
. "$(dirname "$0")/frame/run.sh"

require omp
alone openmp "$@"
