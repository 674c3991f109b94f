# shellcheck shell=bash disable=SC2154 # variables come from scripts/lib
# The scenarios that every client's guard must pass. test/guards/README.md explains them.
# GUARDS="a b" picks clients, and PYTEST picks scenarios, as pytest -k does.

read -ra guard_clients <<<"${GUARDS:-$(test_names "$root/test/guards/drivers" .sh)}"

need_guards() {
	local client

	need_postgres
	need_psycopg
	need_python_module pytest python3-pytest
	need_file /usr/sbin/pgbouncer pgbouncer
	for client in "${guard_clients[@]}"; do
		[[ -f $root/test/guards/drivers/$client.sh ]] || die "no client \"$client\" has a driver"
		# shellcheck source=/dev/null
		source "$root/test/guards/drivers/$client.sh"
		"need_${client}_driver"
	done
}

suite_guards() {
	local -x GUARD_DRIVERS=$work/drivers
	local client

	use_server
	for client in "${guard_clients[@]}"; do
		mkdir -p "$GUARD_DRIVERS/$client"
		"build_${client}_driver" "$GUARD_DRIVERS/$client" || die "could not build the $client driver"
	done
	run_pytest test/guards "$debian_python" --ignore=drivers -k "${PYTEST:-}"
}
