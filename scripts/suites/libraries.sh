# shellcheck shell=bash disable=SC2154 # variables come from scripts/lib
# Filters exchanged with real Guava and the real Go library.

need_libraries() {
	need_postgres
	need_java
	need_go
	need_tcp
}

suite_libraries() {
	use_server
	mkdir "$work/libraries"
	run_tests "$work/source/test/libraries/run" "$work/libraries"
}
