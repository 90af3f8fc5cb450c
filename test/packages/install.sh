#!/usr/bin/env bash
# Creates the installations that the tests examine, under $TOOLS/installed. It
# needs root and the network, which the test namespace does not have. The Makefile
# sets TOOLS and SUDO.
set -euo pipefail

installed=$TOOLS/installed
root=$installed/root

$SUDO rm -rf "$installed"
mkdir -p "$installed"
printf '%s\n' "$PWD/" "$HOME/." "$(go env GOMODCACHE)" "$(go env GOROOT)" >"$installed/build-paths"

# The root gets only what the package depends on, so that a missing dependency fails a test.
$SUDO cp -a "$TOOLS/debian-clean" "$root"
$SUDO cp -L /etc/resolv.conf /etc/hosts "$root/etc/"
$SUDO cp dist/*.deb "$root/tmp/scope.deb"
$SUDO chroot "$root" env DEBIAN_FRONTEND=noninteractive LC_ALL=C.UTF-8 \
	sh -c 'apt-get update && apt-get install -y --no-install-recommends /tmp/scope.deb' >"$installed/apt.log" 2>&1 ||
	{ tail -n 30 "$installed/apt.log" && exit 1; }

clone=$(mktemp -d)
trap 'rm -rf "$clone"' EXIT
git clone --quiet "file://$PWD" "$clone"
make -C "$clone" install DESTDIR="$installed" PREFIX=/from-source
