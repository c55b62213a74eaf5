#!/bin/bash
# Overlapping boxes with `complete`, on every kind of team.

# shellcheck source=tests/parallel/frame/run.sh
. "$(dirname "$0")/../parallel/frame/run.sh"
programs=$top_builddir/tests/arrays

alone overlaps
! built mpi || on_ranks 4 overlaps-mpi
