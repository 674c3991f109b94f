# shellcheck shell=bash
# Installs missing packages on Debian and Ubuntu; elsewhere, names them and stops.
#
# Call need_* for each requirement, then install_missing once. With INSTALL_ONLY=true,
# the script ends there.

missing_things=()
missing_packages=()
apt_is_fresh=false
no_cluster=/etc/postgresql-common/createcluster.d/bloomfilter-$$.conf

# note_missing THING PACKAGE
note_missing() {
	missing_things+=("$1")
	[[ " ${missing_packages[*]:-} " == *" $2 "* ]] || missing_packages+=("$2")
}

# need_program PROGRAM [PACKAGE]
need_program() {
	have "$1" || note_missing "$1" "${2:-$1}"
}

# need_file PATH PACKAGE
need_file() {
	[[ -e $1 ]] || note_missing "$1" "$2"
}

# need_header HEADER PACKAGE
need_header() {
	"${CC:-cc}" -E -x c - <<<"#include <$1>" &>/dev/null || note_missing "$1" "$2"
}

need_compiler() {
	need_program make
	need_program "${CC:-cc}" gcc
	need_header stdio.h libc6-dev
	need_header xxhash.h libxxhash-dev
}

need_perl() {
	need_program prove perl
	perl -MIPC::Run -e '' 2>/dev/null || note_missing IPC::Run libipc-run-perl
}

have_apt() {
	have apt-get && have dpkg
}

as_root() {
	if is_root; then
		"$@"
	else
		sudo "$@"
	fi
}

# Ubuntu's needrestart would restart any running server whose libraries changed.
apt_get() {
	quietly as_root env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
		apt-get -o DPkg::Lock::Timeout=300 "$@"
}

# refresh_apt PACKAGE...: get ready to install these, or say why we can't.
refresh_apt() {
	if $apt_is_fresh; then
		return
	fi
	if ! is_root && ! { have sudo && sudo true; }; then
		die "can't install packages without root or sudo; please install: $*"
	fi
	# One dead repository fails the update, yet the others may have all we need.
	apt_get update || say "Going on with the package lists at hand."
	apt_is_fresh=true
}

# Upgrading a server's package restarts its clusters, which is not ours to decide.
refuse_server_upgrade() {
	local plan upgrade='Inst (postgresql-(common|[0-9]+)) \['

	plan=$(LC_ALL=C apt-get --simulate "$@" 2>&1) || die "$plan"
	if [[ $plan =~ $upgrade ]]; then
		die "that would upgrade ${BASH_REMATCH[1]} and may restart your servers;" \
			"when it suits you, run: apt-get $*"
	fi
}

# Left to itself, a new server package creates a cluster and starts it.
forbid_new_cluster() {
	at_exit allow_new_cluster
	as_root install -d "${no_cluster%/*}"
	as_root tee "$no_cluster" <<<'create_main_cluster = false' >/dev/null
}

allow_new_cluster() {
	[[ ! -e $no_cluster ]] || as_root rm "$no_cluster"
}

# Headers must be of the installed server's minor release: a module built with later
# ones can fail to load. Where apt no longer has those, it plans to upgrade the server.
match_headers_to_server() {
	local i version

	for i in "${!missing_packages[@]}"; do
		if [[ ${missing_packages[i]} =~ ^postgresql-server-dev-([0-9]+)$ ]] &&
			version=$(dpkg-query --show -f '${Version}' "postgresql-${BASH_REMATCH[1]}" 2>/dev/null) &&
			[[ -n $version && $(apt-cache madison "${missing_packages[i]}") == *" $version "* ]]; then
			missing_packages[i]+="=$version"
		fi
	done
}

install_packages() {
	((${#missing_packages[@]} > 0)) || return 0
	have_apt || die "please install what provides: ${missing_things[*]}" \
		"(on Debian: ${missing_packages[*]})"

	say "Installing missing packages: ${missing_packages[*]}"
	refresh_apt "${missing_packages[@]}"
	match_headers_to_server

	local install=(install --yes --no-install-recommends --no-upgrade --no-remove
		"${missing_packages[@]}")

	refuse_server_upgrade "${install[@]}"

	if [[ " ${missing_packages[*]} " =~ \ postgresql-[0-9]+\  ]]; then
		forbid_new_cluster
	fi
	apt_get "${install[@]}" || die "could not install: ${missing_packages[*]}"
	allow_new_cluster

	missing_things=()
	missing_packages=()
}

install_missing() {
	install_packages
	[[ ${INSTALL_ONLY:-} != true ]] || exit 0
}
