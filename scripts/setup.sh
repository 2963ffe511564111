#!/bin/sh
# Gets this machine ready for one of: build, python, test, lint. Each includes those before it.
# neon, which lint includes too, is what it takes to build for 64-bit Arm and run the result.
# wheel is python with the tools that make a wheel, and debian is build with debootstrap.
# fuzz is python with Clang and libFuzzer.
# On Debian and its relatives it installs what is missing; elsewhere it lists that and stops.
set -eu
cd "$(dirname "$0")/.."
goal=$1
python=${PYTHON:-python3}
missing=""

# need DEBIAN_PACKAGES COMMAND...: the packages are missing unless the command succeeds.
need() {
    packages=$1
    shift
    "$@" >/dev/null 2>&1 || missing="$missing $packages"
}

has_header() {
    echo "#include <$1>" | "${CC:-cc}" -E -x c -
}

has_libfuzzer() {
    echo "int LLVMFuzzerTestOneInput(void) { return 0; }" |
        clang -fsanitize=fuzzer,address -o /dev/null -x c -
}

need "gcc libc6-dev" has_header stdio.h
need cmake cmake --version
need ninja-build ninja --version
need pkg-config pkg-config --version
need libzstd-dev pkg-config --exists libzstd
need liblz4-dev pkg-config --exists liblz4
need libsnappy-dev pkg-config --exists snappy
need zlib1g-dev pkg-config --exists zlib
need libbrotli-dev pkg-config --exists libbrotlienc libbrotlidec
need libxxhash-dev pkg-config --exists libxxhash
need libjansson-dev pkg-config --exists jansson
need libutf8proc-dev pkg-config --exists libutf8proc
need libpcre2-dev pkg-config --exists libpcre2-8
need libcurl4-openssl-dev pkg-config --exists libcurl
need libexpat1-dev pkg-config --exists expat
need libmicrohttpd-dev pkg-config --exists libmicrohttpd
need libssl-dev pkg-config --exists libcrypto
need libsqlite3-dev pkg-config --exists sqlite3
need tzdata test -e "${TZDIR:-/usr/share/zoneinfo}/America/New_York"

if [ "$goal" != build ] && [ "$goal" != neon ] && [ "$goal" != debian ]; then
    need "python3 python3-venv" "$python" -c 'import ensurepip, sys; assert sys.version_info >= (3, 11)'
    need python3-dev "$python" -c \
        'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")'
fi
if [ "$goal" = test ] || [ "$goal" = lint ]; then
    need libcmocka-dev pkg-config --exists cmocka
    need g++ c++ --version
    need git git --version
    need openssl openssl version
    need ca-certificates test -e /etc/ssl/certs/ca-certificates.crt -o ! -e /etc/debian_version
fi
if [ "$goal" = fuzz ]; then
    need libcmocka-dev pkg-config --exists cmocka
    need "clang libclang-rt-dev g++" has_libfuzzer
    need llvm llvm-symbolizer --version
fi
if [ "$goal" = lint ]; then
    need clang-format clang-format --version
    need clang-tidy clang-tidy --version
fi
if [ "$goal" = neon ] || [ "$goal" = lint ]; then
    need gcc-aarch64-linux-gnu aarch64-linux-gnu-gcc --version
    need libc6-dev-arm64-cross test -e /usr/aarch64-linux-gnu/include/stdio.h
fi
[ "$goal" != neon ] || need qemu-user qemu-aarch64 --version
[ "$goal" != test ] || need ccache ccache --version
if [ "$goal" = debian ]; then
    need debootstrap debootstrap --version
    need git git --version
fi

if [ -n "$missing" ]; then
    if [ ! -e /etc/debian_version ]; then
        echo "Please install these, given by their Debian names:$missing" >&2
        exit 1
    fi
    echo "Installing system packages:$missing"
    sudo=""
    [ "$(id -u)" = 0 ] || sudo=sudo
    $sudo apt-get update -qq
    # shellcheck disable=SC2086
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
fi

# Debian's cmocka for Arm is unpacked here, from package lists of its own: to install it would add
# an architecture to the whole system.
if [ "$goal" = neon ] && [ ! -d .tools/arm64 ]; then
    echo "Unpacking cmocka for Arm into .tools/arm64"
    mkdir -p .tools
    (
        scratch=$(mktemp -d "$PWD/.tools/apt.XXXXXX")
        trap 'rm -rf "$scratch"' EXIT
        cd "$scratch"
        mkdir partial
        for action in update "download libcmocka0 libcmocka-dev"; do
            # shellcheck disable=SC2086
            apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 \
                -o APT::Sandbox::User="$(id -un)" -o Dir::State::Lists="$scratch" \
                -o Dir::State::status=/dev/null -o Dir::Cache="$scratch" $action
        done
        for package in *.deb; do dpkg-deb --extract "$package" arm64; done
        mv arm64 ..
    )
fi

# environment FOLDER [REQUIREMENTS]: makes a Python environment, and keeps it up to date.
environment() {
    if [ ! -x "$1/bin/pip" ]; then
        echo "Creating a Python environment in $1"
        "$python" -m venv "$1"
    fi
    if [ $# = 2 ] && ! cmp -s "$2" "$1/requirements.txt"; then
        echo "Installing into $1: $(sed -n 's/==.*//p' "$2" | tr '\n' ' ')"
        "$1/bin/pip" install --quiet --requirement "$2"
        cp "$2" "$1/requirements.txt"
    fi
}

case $goal in
python | fuzz) environment .venv ;;
wheel) environment .tools/wheel scripts/wheel-requirements.txt ;;
test | lint) environment .venv requirements.txt ;;
esac
[ "$goal" != test ] || environment .venv-pandas tests/pandas_layer/requirements.txt

# The S3 server that the tests start on loopback. Without it they skip, or fail if CI is set.
if [ "$goal" = test ] && [ ! -x .tools/seaweedfs/bin/weed ] && ! command -v weed >/dev/null; then
    if command -v micromamba >/dev/null; then
        echo "Installing SeaweedFS into .tools/seaweedfs"
        micromamba create --quiet --yes --prefix "$PWD/.tools/seaweedfs" --channel conda-forge \
            seaweedfs=4.18 || echo "SeaweedFS could not be installed" >&2
    else
        echo "The S3 tests need SeaweedFS: install micromamba, or put weed on the PATH" >&2
    fi
fi
