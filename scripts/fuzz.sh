#!/bin/sh
# fuzz.sh SECONDS [TARGET...]: runs the fuzz targets of build/fuzz, by default all, for that long
# each. What they learn stays in build/fuzz/corpus for the next run. With `short` for SECONDS, they
# start afresh from a fixed seed, and stop after a fixed number of inputs.
set -eu
cd "$(dirname "$0")/.."
length=$1
shift

if [ $# != 1 ]; then
    [ $# != 0 ] || set -- $(cd tests/fuzz && ls fuzz_*.c | sed 's/fuzz_\(.*\)\.c/\1/')
    printf '%s\n' "$@" | xargs -P "$(getconf _NPROCESSORS_ONLN)" -n 1 scripts/fuzz.sh "$length"
    exit
fi

program=build/fuzz/bin/fuzz_$1
work=build/fuzz/corpus/$1
limit=-max_total_time=$length
if [ "$length" = short ]; then
    work=build/fuzz/short/$1
    limit="-seed=1 -runs=5000"
    rm -rf "$work"
fi

mkdir -p "$work/seeds" "$work/found"
"$program" --seeds "$work/seeds"
# With this many features, the entropic schedule would take more time than the targets do.
# shellcheck disable=SC2086
if "$program" $limit -dict="$work/seeds.words" -max_len=8192 -timeout=20 -malloc_limit_mb=256 \
    -reload=0 -entropic=0 -artifact_prefix="$work/" "$work/found" "$work/seeds" >"$work/log" 2>&1; then
    echo "$1: $(grep DONE "$work/log")"
else
    grep -v '^#[0-9]' "$work/log" | tail -n 100
    echo "$1 found a fault. To see it again, give $program the file named above." >&2
    exit 1
fi
