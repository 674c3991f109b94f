# shellcheck shell=bash disable=SC2154 # the libraries share variables
# Runs test suites and keeps the score.

passed=0
failed=0
suite_failed=0
server_is_up=false

# TAP, which pg_regress speaks from PostgreSQL 16 on, or its older wording.
pass_line='^ok( |$)|\.\.\. ok '
fail_line='^not ok( |$)|\.\.\. FAILED'
skip_line='^ok .*# skip|\.\. skipped:'

count_lines() {
	grep -cE "$@" || true
}

# test_names DIR SUFFIX: on one line, without the suffix.
test_names() {
	basename -s "$2" "$1"/*"$2" | tr '\n' ' '
}

# skip REASON: in CI nothing has an excuse not to run.
skip() {
	echo "$suite: skipped: $1"
	if [[ ${CI:-} == true ]]; then
		echo "$suite: that is a failure when CI=true"
		suite_failed=$((suite_failed + 1))
	fi
}

# One build and one server do for all suites.
use_server() {
	if ! $server_is_up; then
		build_extension
		start_server
		server_is_up=true
	fi
}

# apart COMMAND...: run it with a $work and a server of its own.
apart() (
	local source=$work/source

	set -e
	server_is_up=false
	start_exit_actions
	make_work_dir
	copy_tree "$source" "$work/source" .
	"$@"
)

# verdict NAME COMMAND...: a test that passes if the command does.
verdict() {
	if "${@:2}"; then echo "ok - $1"; else echo "not ok - $1"; fi
}

# run_tests COMMAND...: run it, and score the lines it prints.
run_tests() {
	local log=$work/$suite.log status=0 good bad

	"$@" </dev/null 2>&1 | tee "$log" || status=$?
	good=$(count_lines "$pass_line" "$log")
	bad=$(count_lines "$fail_line" "$log")

	# A crash or a compiler error prints no "not ok".
	if ((status != 0 && bad == 0)); then
		echo "$suite: stopped with status $status"
		bad=1
	elif ((good + bad == 0)); then
		skip "no test ran"
	elif grep -qiE "$skip_line" "$log"; then
		skip "a test says so above"
	fi
	passed=$((passed + good))
	suite_failed=$((suite_failed + bad))
}

# keep_results DIR EXPECTED: after a failure, show pg_regress's diffs and save its output.
keep_results() {
	local kept=$root/build/$suite

	((suite_failed > 0)) || return 0
	[[ ! -s $1/regression.diffs ]] || cat "$1/regression.diffs"
	show_crashes

	# Earlier results stay, since another run may be working on other tests.
	if ! mkdir -p "$kept" || ! cp "$server_log" "$kept/server.log"; then
		say "Could not save the results in $kept."
		return
	fi
	[[ ! -d $1/results ]] || cp -R "$1/results" "$kept"
	[[ ! -f $1/regression.diffs ]] || cp "$1/regression.diffs" "$kept"
	echo "Results are in build/$suite; to accept one, copy it from results/ there to $2/."
}

# keep_logs DIR: after a failure, save the logs of the TAP tests that ran there.
keep_logs() {
	((suite_failed > 0)) || return 0
	echo "The servers' last serious messages:"
	grep -rE --include='*.log' "FATAL:|$crash_line" "$1" |
		sed 's|^[^:]*/||' | tail -n 20 || true
	if mkdir -p "$root/build/$suite" && find "$1" -path '*/log/*' -type f \
		-exec cp {} "$root/build/$suite" \;; then
		echo "Logs are in build/$suite."
	fi
}

# However the run ends, its last line is the score.
print_score() {
	# An error that ends the script in mid-suite, such as a failed build.
	[[ -z $suite ]] || failed=$((failed + suite_failed + 1))
	echo "$passed passed, $failed failed"
}

run_suites() {
	at_exit print_score
	for suite; do
		echo "== $suite"
		suite_failed=0
		"suite_$suite"
		failed=$((failed + suite_failed))
	done
	suite=
	((failed == 0))
}
