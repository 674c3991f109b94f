# shellcheck shell=bash disable=SC2154 # variables come from scripts/lib
# Our plans beside a stand-in for an extension that manages tables.

need_managed() {
	need_postgres
}

make_manager() {
	make --silent -C "$work/managed" -f "$work/source/test/managed/Makefile" \
		VPATH="$work/source/test/managed" PG_CONFIG="$PG_CONFIG" with_llvm=no \
		${compiler:+CC="$compiler"} "$@"
}

suite_managed() {
	use_server
	mkdir "$work/managed"
	quietly make_manager install DESTDIR="$work/install" || die "could not build the stand-in"
	run_tests make_manager installcheck
	keep_results "$work/managed" test/managed/expected
}
