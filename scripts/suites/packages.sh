# shellcheck shell=bash disable=SC2154 # variables come from scripts/lib
# Installs from a git clone, the PGXN archive, the Debian package and the Dockerfile's steps,
# and runs the main job.

# shellcheck source=packaging/common.sh
source "$root/packaging/common.sh"

need_packages() {
	need_postgres
	if postgres_is_debian; then
		need_debian_tools
		need_program git
		need_program zip
		need_program unzip
		need_program jq
		need_file /usr/sbin/debootstrap debootstrap
		need_file /usr/share/keyrings/debian-archive-keyring.gpg debian-archive-keyring
	fi
}

suite_packages() {
	if ! postgres_is_debian; then
		skip "it needs a PostgreSQL from Debian packages"
		return
	fi
	run_tests "$work/source/test/packages/run"
}
