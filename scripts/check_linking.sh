#!/bin/sh
# Installs build/release into a temporary prefix and moves it. Then builds and runs the main job
# outside the tree, as C and C++, shared and static: by find_package, by pkg-config, and by
# FetchContent from the last commit.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
place=$(mktemp -d)
trap 'rm -rf "$place"' EXIT
cd "$place"
flights=$root/examples/data/flights.arrow
prefix=$place/moved

cmake --install "$root/build/release" --prefix "$place/first" >/dev/null
ADBC_DRIVER_PATH=$place/first/etc/adbc/drivers "$root/.venv/bin/python" - "$place/first/" <<'END'
import sys, adbc_driver_manager
with adbc_driver_manager.AdbcDatabase(driver="nock_sqlite"), open("/proc/self/maps") as maps:
    assert any(sys.argv[1] in line and "libnock_sqlite" in line for line in maps)
END
mv first "$prefix"
libraries=$(dirname "$(find "$prefix" -name libnock.so.0)")
for name in libnock libnock_sqlite; do
    readelf --dynamic "$libraries/$name.so" | grep -qF "soname: [$name.so.0]"
done
test -f "$libraries/libnock_net.so"
test -s "$prefix/share/man/man1/nock.1"
test -s "$prefix/share/bash-completion/completions/nock"

# By way of a database, so that the command must find libnock_sqlite.
"$prefix/bin/nock" convert "$flights" -o app.db
late=$("$prefix/bin/nock" query app.db --where "dep_delay > 60 and origin = 'JFK'" \
    --agg "count(*)" --format csv | tail -n 1 | tr -d '\r')
[ "$late" -gt 0 ]

# The program also defines one of the library's internal names, which must not collide.
cp -R "$root/tests/install/consumer" source
nm "$libraries/libnock.a" | grep -q ' t memory_allocate$'
{ cat "$root/examples/late_flights.c" && echo 'int memory_allocate = 1;'; } >source/main.c
cp source/main.c source/main.cc

expect() {
    [ "$2" = "$3" ] || { echo "$1: expected \"$2\", got \"$3\"" >&2 && exit 1; }
}

run_programs() {
    for program in "$1"/c_shared "$1"/c_static "$1"/cc_shared "$1"/cc_static; do
        output=$("$program" "$flights")
        expect "$program" "late flights: $late" "$(echo "$output" | head -n 1)"
        kind=static
        if readelf --dynamic "$program" | grep -qF '[libnock.so.0]'; then kind=shared; fi
        expect "$program" "${program##*_}" $kind
    done
    echo "$1: $late late flights from C and C++, shared and static"
}

# with_cmake FOLDER CMAKE_ARGUMENTS...
with_cmake() {
    folder=$1
    shift
    if ! { cmake -G Ninja -S source -B "$folder" "$@" && cmake --build "$folder"; } >log 2>&1; then
        cat log >&2
        exit 1
    fi
    run_programs "$folder"
}

with_cmake find_package -DCMAKE_PREFIX_PATH="$prefix"

mkdir pkg-config
export PKG_CONFIG_PATH="$libraries/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"
shared="$(pkg-config --cflags --libs nock) -Wl,-rpath,$libraries"
static=$(pkg-config --cflags --libs nock-static)
# shellcheck disable=SC2086
{
    cc source/main.c $shared -o pkg-config/c_shared
    cc source/main.c $static -o pkg-config/c_static
    c++ source/main.cc $shared -o pkg-config/cc_shared
    c++ source/main.cc $static -o pkg-config/cc_static
}
run_programs pkg-config

# To keep it quick: no optimisation, and no part that the main job does not need.
switches=$(sed -n 's/^nock_option(\(NOCK_[A-Z0-9_]*\) .*" ON.*/-D\1=OFF/p' "$root/CMakeLists.txt" |
    grep -vE '_(ZSTD|COMPUTE|EXPR|QUERY)=')
# shellcheck disable=SC2086
with_cmake FetchContent $switches -DREPOSITORY="file://$root" -DCOMMIT="$(git -C "$root" rev-parse HEAD)"
