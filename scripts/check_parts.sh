#!/bin/sh
# Checks the sizes of build/release and build/minimal, and that each part of the library can be
# switched on with just those that it needs.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
place=$(mktemp -d)
trap 'rm -rf "$place"' EXIT
cd "$root"

# check_size PRESET MOST_BYTES
check_size() {
    strip -o "$place/stripped" "build/$1/lib/libnock.so"
    size=$(wc -c <"$place/stripped")
    echo "$1: libnock is $size bytes, of at most $2"
    [ "$size" -lt "$2" ]
}

# round_trip FOLDER FORMATS...
round_trip() {
    libraries=$root/build/$1/lib
    shift
    cc -Iinclude tests/install/round_trip.c -L"$libraries" -Wl,-rpath,"$libraries" -lnock \
        -o "$place/round_trip"
    "$place/round_trip" arrow arrows "$@"
}

check_size release 4000000
check_size minimal 400000

others=$(readelf --dynamic build/minimal/lib/libnock.so | grep NEEDED |
    grep -vE '\[(libc|libm|libdl|libpthread|ld-linux[^.]*)\.so' || true)
[ -z "$others" ] || { echo "minimal needs more than libc: $others" >&2 && exit 1; }
round_trip minimal
round_trip minimal csv 2>&1 | grep -q '"csv"'
echo "minimal: builds, exports, writes and reads IPC on libc alone"

# Linking shows what is missing, so these are not optimised. They share a folder and its objects.
# with_parts "PARTS" FORMATS...
with_parts() {
    switches=""
    for part in EXPR CSV JSON QUERY PARQUET FLOW; do
        case " $1 " in *" $part "*) state=ON ;; *) state=OFF ;; esac
        switches="$switches -DNOCK_WITH_$part=$state"
    done
    # shellcheck disable=SC2086
    cmake --preset minimal -B build/parts --log-level=WARNING -DCMAKE_BUILD_TYPE=None \
        -DNOCK_WITH_COMPUTE=ON -DNOCK_WITH_UNICODE=OFF -DNOCK_WITH_REGEX=OFF \
        -DNOCK_WITH_XXHASH=OFF $switches >/dev/null
    cmake --build build/parts >"$place/log" || { cat "$place/log" && exit 1; }
    echo "with COMPUTE $1"
    shift
    round_trip parts "$@"
}

with_parts ""
with_parts CSV csv
with_parts JSON jsonl
with_parts "EXPR QUERY"
with_parts "EXPR PARQUET" parquet
with_parts "EXPR QUERY FLOW"
build/parts/bin/nock --version
