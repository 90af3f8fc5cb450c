#!/usr/bin/env bash
# Usage: provide.sh GROUP...
#
# Names and installs the system packages that the groups of dependencies.txt
# lack. It looks for files and not for package names, so that what was
# installed another way, such as Node.js, counts and causes no conflict.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

is_present() {
	case $1 in
	*.pc) pkg-config --exists "${1%.pc}" ;;
	*.tt[fc]) [[ $(find /usr/share/fonts -name "$1") ]] ;;
	/*) compgen -G "$1" || compgen -G "${1/#\/usr\/lib//usr/lib*}" || compgen -G "${1/#\/usr\/lib//usr/lib*/*}" ;;
	*) command -v "$1" ;;
	esac &>/dev/null
}

as_root() {
	if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

manager=
for candidate in pacman dnf apt-get; do
	if is_present $candidate; then manager=$candidate; fi
done

missing=()
while read -r group sign apt dnf pacman; do
	if [[ " $* " == *" $group "* ]] && ! is_present "$sign"; then
		case $manager in
		dnf) missing+=("$dnf") ;;
		pacman) missing+=("$pacman") ;;
		*) missing+=("$apt") ;;
		esac
	fi
done <"$(dirname "$0")/dependencies.txt"
((${#missing[@]} > 0)) || exit 0

echo "Missing packages: ${missing[*]}"
case $manager in
apt-get)
	as_root apt-get update -qq || echo "Going on with the package lists that apt has."
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
	;;
dnf) as_root dnf install -y "${missing[@]}" ;;
pacman) as_root pacman -S --needed --noconfirm "${missing[@]}" ;;
*)
	echo "There is no apt, dnf or pacman here. Install what your system has for these Debian packages, and run make again." >&2
	exit 1
	;;
esac
