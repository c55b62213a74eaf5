#!/bin/bash
# What a build without Blosc makes of compression.

# shellcheck source=tests/parallel/frame/run.sh
. "$(dirname "$0")/../parallel/frame/run.sh"
programs=$top_builddir/tests/arrays

alone no-blosc "$@"
