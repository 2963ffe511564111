#!/bin/sh
# Makes dist/: an sdist, and from that a wheel with its libraries and their licence notices.
set -eu
cd "$(dirname "$0")/.."
place=$(mktemp -d)
trap 'rm -rf "$place"' EXIT
export PATH="$PWD/.tools/wheel/bin:$PATH"

# quietly COMMAND...: shows its output only if it fails.
quietly() {
    "$@" >"$place/log" 2>&1 || { cat "$place/log" >&2 && exit 1; }
}

# Paths are as in build/release, relative to the sources, so that ccache knows the files.
echo "Building the sdist and the wheel"
TMPDIR=$place CCACHE_BASEDIR=$place SKBUILD_BUILD_DIR=build/wheel \
    quietly python -m build --outdir "$place/plain"

# TLS stays the system's, which keeps it patched and knows where the certificates are.
quietly auditwheel repair --exclude 'libcurl.so.*' --exclude 'libcrypto.so.*' \
    --wheel-dir "$place/repaired" "$place"/plain/*.whl

quietly wheel unpack --dest "$place/unpacked" "$place"/repaired/*.whl
contents=$(echo "$place"/unpacked/*)
notices=$(echo "$contents"/*.dist-info)/licenses/bundled
mkdir "$notices"
for library in "$contents"/nock.libs/*; do
    name=$(basename "$library" | sed 's/-[0-9a-f]\{8\}//')
    package=$(dpkg-query --search "*/$name" | sed 's/:.*//;q')
    cp "/usr/share/doc/$package/copyright" "$notices/${name%%.*}.txt"
done
# Debian's notices cite some licences by their path.
cat "$notices"/* | grep -o '/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]' | sort -u |
    xargs -r cp -L -t "$notices"

rm -rf dist
mkdir dist
mv "$place"/plain/*.tar.gz dist
quietly wheel pack --dest-dir dist "$contents"
quietly abi3audit --strict --assume-minimum-abi3 3.11 "$contents/nock/_core.abi3.so"
ls -1sh dist/*
