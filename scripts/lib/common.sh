# shellcheck shell=bash
# What every script needs: strict mode, messages, and clean-up on exit.

set -euo pipefail

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/../.." && pwd)

# We may be a recipe of "make test", whose flags are not meant for our own builds.
unset MAKEFLAGS MAKELEVEL MFLAGS

# Progress goes to stderr, so that stdout holds only results.
say() {
	printf '%s\n' "$*" >&2
}

die() {
	say "${0##*/}: $*"
	exit 1
}

have() {
	command -v "$1" >/dev/null
}

is_root() {
	((EUID == 0))
}

# quietly COMMAND...: show the command's output only if it fails.
quietly() {
	local output status=0

	output=$("$@" 2>&1 </dev/null) || status=$?
	((status == 0)) || say "$output"
	return "$status"
}

# at_exit COMMAND...: run it when the script ends, latest first.
at_exit() {
	exit_actions="$(printf '%q ' "$@"); $exit_actions"
}

run_exit_actions() {
	# A second Ctrl-C must not leave a server behind.
	trap '' HUP INT PIPE TERM
	set +e
	eval "$exit_actions"
}

# A subshell calls this to clean up after itself, and not after its parent.
start_exit_actions() {
	exit_actions=
	# Bash runs this on a fatal signal too.
	trap run_exit_actions EXIT
}

start_exit_actions

# Sets $work to a directory that lasts as long as the script.
make_work_dir() {
	local parent=${TMPDIR:-/tmp}

	# Make can't cope with odd characters, nor a socket with a long path, nor
	# the server's user with a directory private to root.
	if is_root || [[ ! $parent =~ ^/[[:alnum:]_./-]{1,60}$ ]]; then
		parent=/tmp
	fi
	work=$(mktemp -d "${parent%/}/bloomfilter.XXXXXX")
	at_exit rm -rf "$work"

	umask 022
	if is_root; then
		chmod 711 "$work"
	fi
}

# Where results are kept from one run to the next. Root's servers run as another user,
# who could not read them in root's home.
cache_dir() {
	if is_root; then
		echo /var/cache/bloomfilter
	else
		echo "${XDG_CACHE_HOME:-$HOME/.cache}/bloomfilter"
	fi
}

# make_once DIR COMMAND...: the command makes DIR, unless it has before. Other callers wait for it.
make_once() {
	mkdir -p "${1%/*}"
	{
		flock 9
		[[ -e $1.made ]] || { rm -rf "$1" && "${@:2}" && touch "$1.made"; }
	} 9>"$1.lock"
}

# A short name for what comes on stdin.
digest() {
	sha256sum | cut -c 1-16
}

# copy_tree FROM TO [TAR ARGUMENT...]: the copy is ours, and readable to all.
copy_tree() {
	local from=$1 to=$2
	shift 2

	mkdir -p "$to"
	tar -C "$from" -cf - "$@" | tar -C "$to" --no-same-owner -xf -
	chmod -R u+w,a+rX "$to"
}

# copy_source TO: the checkout without its build products, which make would
# otherwise find through VPATH and take for its own.
copy_source() {
	copy_tree "$root" "$1" --exclude=./.git --exclude=./build \
		--exclude=node_modules --exclude=__pycache__ \
		--exclude='*.[od]' --exclude='*.bc' --exclude='*.so' --exclude='*.dylib' .
}
