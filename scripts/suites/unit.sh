# shellcheck shell=bash disable=SC2154 # variables come from scripts/lib
# Unit and property tests of the core, without a server.

need_unit() {
	need_compiler
}

suite_unit() {
	mkdir "$work/unit"
	run_tests make --silent -j2 -C "$work/source/test/unit" check BUILD="$work/unit"
}
