#!/usr/bin/env bash
# A program that compresses needs no flag for Blosc, however it finds the installation.

# shellcheck source=tests/install/clients.sh
. "$(dirname "$0")/clients.sh"
require blosc

compresses() {
    run_client ser "$1"
    (($(stat -c %s client.sion) < 40000)) || fail "$1 has not compressed"
}

try_client compressed c "$(sionconfig --cflags)" "$(sionconfig --libs)"
compresses ./client

if command -v pkg-config >/dev/null; then
    export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
    for kind in "" --static; do
        # shellcheck disable=SC2046 # a list of words
        $CC "$clients/compressed.c" $(pkg-config $kind --cflags --libs sion-ser) -o client
        compresses ./client
    done
fi

if command -v cmake >/dev/null; then
    cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.10)
project(client C)
find_package(SIONlib CONFIG REQUIRED COMPONENTS ser)
add_executable(client "$clients/compressed.c")
target_link_libraries(client SIONlib::ser)
END
    unset MAKEFLAGS
    CC=$CC cmake -S . -B build -DCMAKE_PREFIX_PATH="$prefix"
    cmake --build build
    compresses build/client
fi
