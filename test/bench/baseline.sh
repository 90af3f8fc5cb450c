#!/bin/bash
# The naive implementation that Scope is compared with: ImageMagick masks, two
# sandboxes check that bubblewrap and the login work, and a third runs Codex
# through npm's launcher with only the base flags.
#
# usage: baseline.sh CODEX IMAGE WIDTHxHEIGHT+X+Y POINTS [OUTPUT]
# With OUTPUT it only masks. POINTS are relative to the crop.
set -eu
declare -r codex=$1 image=$2 crop=$3 points=$4
declare dir
dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT

convert "$image" -crop "$crop" +repage \
	\( -size "${crop%%+*}" xc:black -fill white +antialias -draw "fill-rule nonzero polygon $points" \) \
	-alpha off -compose CopyOpacity -composite -background black -alpha background -strip "${5:-$dir/selection.png}"
[ $# -lt 5 ] || exit 0

sandbox() {
	bwrap --unshare-all --share-net --die-with-parent --ro-bind / / --dev /dev --proc /proc --tmpfs "$HOME/.codex" "$@"
}
declare -r store='cli_auth_credentials_store="keyring"'
mkdir -p "$HOME/.codex"
sandbox true
sandbox "$codex" -c "$store" login status
sandbox "$codex" exec --json --ephemeral --sandbox read-only --ignore-user-config --ignore-rules --skip-git-repo-check \
	-c "$store" -c 'web_search="live"' -c features.shell_tool=false -c features.view_image=false \
	-i "$dir/selection.png" -- - <<<'What is this?'
