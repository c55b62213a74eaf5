#!/usr/bin/env bash
# The CMake targets bring MPI and OpenMP with them, and an absent component is reported.

# shellcheck source=tests/install/clients.sh
. "$(dirname "$0")/clients.sh"

command -v cmake >/dev/null || skip "cmake is not installed"

cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.10)
project(clients C)

find_package(SIONlib 2 CONFIG QUIET)
if(SIONlib_FOUND)
    message(FATAL_ERROR "found version 2")
endif()
find_package(SIONlib CONFIG QUIET COMPONENTS absent)
if(SIONlib_FOUND OR MPI_FOUND)
    message(FATAL_ERROR "found an absent component, or looked for MPI with no need")
endif()

find_package(SIONlib 1.7 CONFIG REQUIRED)
find_package(SIONlib CONFIG REQUIRED COMPONENTS ${INTERFACES})
foreach(interface IN LISTS INTERFACES)
    add_executable(${interface} ${CLIENTS}/${interface}.c)
    target_link_libraries(${interface} SIONlib::${interface})
endforeach()
END

unset MAKEFLAGS
CC=$CC cmake -S . -B build -DCMAKE_PREFIX_PATH="$prefix" -DMPI_C_COMPILER="$MPICC" \
    -DCLIENTS="$clients" -DINTERFACES="$(IFS=';' && echo "${interfaces[*]}")"
cmake --build build
for interface in "${interfaces[@]}"; do
    run_client "$interface" "build/$interface"
done
