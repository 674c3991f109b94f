# shellcheck shell=bash disable=SC2154 # variables come from scripts/lib
# Tests that start, crash and replicate servers of their own.

need_tap() {
	need_postgres
	need_perl
}

# Prove ends each file with a bare "ok", which is not a test.
run_prove() {
	as_server_user env -C "$work/tap" TMPDIR="$work/tap" LC_ALL=C \
		PG_REGRESS="$work/install$(postgres_test_dir)/regress/pg_regress" \
		prove --norc --verbose -I "$work/tap-modules" -I "$work/source/test/tap" "$@" |
		sed '/^ok$/d'
}

suite_tap() {
	local dir=$work/source/test/tap modules tests

	if ! modules=$(postgres_perl_dir); then
		skip "PostgreSQL's Perl test modules are missing"
		return
	fi
	read -ra tests <<<"${TAP:-$(test_names "$dir" .pl)}"
	tests=("${tests[@]/%/.pl}")

	# The tests start servers of their own, from the same copy of the programs.
	use_server
	copy_tree "$modules" "$work/tap-modules" .
	make_server_dir "$work/tap"
	run_tests run_prove "${tests[@]/#/$dir/}"
	keep_logs "$work/tap"
}
