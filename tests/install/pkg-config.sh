#!/usr/bin/env bash
# The flags from pkg-config are all that a plain compiler needs, and the program runs.

# shellcheck source=tests/install/clients.sh
. "$(dirname "$0")/clients.sh"

command -v pkg-config >/dev/null || skip "pkg-config is not installed"
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig

for interface in "${interfaces[@]}"; do
    expect version "$SIONLIB_VERSION" "$(pkg-config --modversion "sion-$interface")"
    # shellcheck disable=SC2046 # a list of words
    $CC "$clients/$interface.c" $(pkg-config --cflags --libs "sion-$interface") -o client
    if [[ $(needs client) != *libsion-$interface.so.1* ]]; then
        fail "sion-$interface does not link the shared library"
    fi
    run_client "$interface" ./client
done
