# shellcheck shell=bash disable=SC2154 # variables come from scripts/lib
# The pg_regress tests in sql/.

need_regress() {
	need_postgres
}

# A test that lacks something prints "SKIPPED: reason", which pg_regress takes for a pass.
report_skips() {
	local file

	while read -r file; do
		passed=$((passed - 1))
		skip "$(basename "$file" .out): $(sed -n 's/^SKIPPED: //p' "$file")"
	done < <(grep -rl '^SKIPPED: ' "$1")
}

suite_regress() {
	local test

	# pg_regress gives up at the first test that has no expected file yet.
	mkdir -p "$work/source/expected"
	for test in "$work"/source/sql/*.sql; do
		touch "$work/source/expected/$(basename "$test" .sql).out"
	done

	use_server
	run_tests make_extension --silent installcheck ISOLATION= TAP_TESTS= ${REGRESS:+REGRESS="$REGRESS"}
	report_skips "$work/build/results"
	keep_results "$work/build" expected
}
