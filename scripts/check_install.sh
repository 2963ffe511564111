#!/bin/sh
# Installs with pip the wheel and the sdist in dist/, and the last commit. Each gets an empty
# environment outside the checkout, and runs the main job there.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
place=$(mktemp -d)
trap 'rm -rf "$place"' EXIT
cd "$place"
unset PYTHONPATH LD_LIBRARY_PATH
cp "$root/examples/data/flights.arrow" "$root/examples/late_flights.py" \
    "$root/tests/install/installed.py" .

# Paths are as in build/release, relative to the sources, so that ccache knows the files.
export TMPDIR="$place" CCACHE_BASEDIR="$place" SKBUILD_BUILD_DIR=build/pip

# check KIND REQUIREMENT
check() {
    "$root/.venv/bin/python" -m venv --without-pip "$1"
    "$root/.tools/wheel/bin/pip" --python "$1/bin/python" install --quiet --no-cache-dir "$2"
    "$1/bin/python" installed.py "$1"
}

check wheel "$root"/dist/*.whl
check sdist "$root"/dist/*.tar.gz
check git "git+file://$root"
