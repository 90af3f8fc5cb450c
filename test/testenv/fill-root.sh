#!/usr/bin/env bash
# Usage, as root: fill-root.sh ROOT LIST
#
# Installs the packages of LIST in a Debian root that debootstrap has made.
set -euo pipefail
root=$1
read -r -d '' -a packages < <(grep -v '^#' "$2") || true

cp -L /etc/resolv.conf /etc/hosts "$root/etc/"
# Copy the host's apt download settings, such as its proxy.
if command -v apt-config >/dev/null; then
	apt-config dump Acquire | grep -v -e IndexTargets -e CompressionTypes -e Languages >"$root/etc/apt/apt.conf.d/host"
fi
printf '#!/bin/sh\nexit 101\n' | install -m 755 /dev/stdin "$root/usr/sbin/policy-rc.d" # start no service
printf 'path-exclude=/usr/share/%s/*\n' doc man help >"$root/etc/dpkg/dpkg.cfg.d/no-manuals"

in_root() {
	unshare --mount --pid --fork --mount-proc="$root/proc" \
		chroot "$root" env DEBIAN_FRONTEND=noninteractive LC_ALL=C.UTF-8 INITRD=No eatmydata "$@"
}
in_root apt-get update -qq
in_root apt-get install -y -qq --no-install-recommends "${packages[@]}"
in_root apt-get clean
