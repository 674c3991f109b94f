# shellcheck shell=bash disable=SC2154 # variables come from scripts/lib
# The regress and managed suites again, with the extension under ASan and UBSan.

# shellcheck source=scripts/suites/regress.sh
source "$root/scripts/suites/regress.sh"
# shellcheck source=scripts/suites/managed.sh
source "$root/scripts/suites/managed.sh"

need_sanitize() {
	need_postgres
	need_sanitizers
}

# A report goes to the server's log, and ends a process that no test may be watching.
has_no_report() {
	! grep -E -A25 'ERROR: AddressSanitizer|runtime error: ' "$server_log"
}

sanitized_regress() {
	build_sanitized '' ''
	start_server
	# shellcheck disable=SC2034 # use_server reads it
	server_is_up=true
	suite_regress
	suite_managed
	verdict 'the sanitizers reported nothing' has_no_report
	((suite_failed == 0))
}

suite_sanitize() {
	run_tests apart sanitized_regress
}
