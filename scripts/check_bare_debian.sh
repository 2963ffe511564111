#!/bin/sh
# Follows the README on a Debian that has nothing: the last commit, in a new minimal root under
# build/debian. Run it as root, on Debian.
#
#   check_bare_debian.sh [COMMAND]         COMMAND replaces `make demo && make test`
#   check_bare_debian.sh --keep [COMMAND]  uses the root of the last run as it is
#
# The release, the mirror and pip's settings are this machine's. DEBIAN_MIRROR names another mirror.
set -eu
cd "$(dirname "$0")/.."
root=$PWD/build/debian

[ "$(id -u)" = 0 ] || { echo "$0: debootstrap and chroot need root" >&2 && exit 2; }

# Whatever is mounted from here on goes away with the namespace.
if [ "${1:-}" != --unshared ]; then
    scripts/setup.sh debian
    exec unshare --mount --propagation private "$PWD/scripts/${0##*/}" --unshared "$@"
fi
shift

inside() {
    env -i HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive \
        ${http_proxy:+"http_proxy=$http_proxy"} ${https_proxy:+"https_proxy=$https_proxy"} \
        ${no_proxy:+"no_proxy=$no_proxy"} chroot "$root" sh -ec "cd /root/nock; $1"
}

# Of pip's settings, those that say how to reach its index.
copy_pip_settings() {
    settings=$("${PYTHON:-python3}" -m pip config list 2>/dev/null) || return 0
    echo '[global]'
    for name in index-url extra-index-url trusted-host proxy cert; do
        value=$(echo "$settings" | sed -n "s/^[^.]*\.$name='\(.*\)'$/\1/p" | head -n 1)
        [ -n "$value" ] || continue
        if [ $name = cert ]; then
            cp -RL "$value" "$root/etc/pip-certificates"
            value=/etc/pip-certificates
        fi
        echo "$name = $value"
    done
}

make_root() {
    release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    # shellcheck disable=SC2016
    mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --no-release-info --format '$(REPO_URI)' \
        "Release: $release" "Component: main" | head -n 1)}
    [ -n "$mirror" ] || { echo "$0: apt has no mirror of $release; set DEBIAN_MIRROR" >&2 && exit 2; }

    echo "Making a minimal Debian $release in $root"
    rm -rf --one-file-system "$root"
    mkdir -p "$root"
    debootstrap --variant=minbase "$release" "$root" "$mirror" >"$root.log" 2>&1 ||
        { tail "$root.log" >&2 && exit 1; }
    cp /etc/hosts "$root/etc/hosts"
    copy_pip_settings >"$root/etc/pip.conf"

    git clone --quiet --no-hardlinks . "$root/root/nock"
    if [ -d ../shared/corpus ]; then
        mkdir "$root/root/shared"
        cp -RL ../shared/corpus "$root/root/shared"
    fi
}

if [ "${1:-}" = --keep ]; then shift; else make_root; fi
mount -t proc proc "$root/proc"
mount -t tmpfs shm "$root/dev/shm"
mount -t devpts -o newinstance,ptmxmode=666 devpts "$root/dev/pts"

inside 'command -v make >/dev/null || { apt-get update -qq && apt-get install -y -qq make; }'
inside "${1:-make demo && make test}"
echo "It all passed in a bare Debian"
