# shellcheck shell=bash disable=SC2154 # variables come from scripts/lib
# PostgreSQL's own regression tests, with join filters on. Only their plans may differ.
# PG_CONFIG must be that of a server that scripts/cassert-server built.

need_upstream() {
	need_postgres
	need_perl
}

# without_hash_joins FILE: psql's output, less each result that shows a hash join's plan.
#
# A filter takes some of a join's memory. Whether a shared table of several batches must then be
# split again depends on how many workers arrive in time, so that answer is left out too.
without_hash_joins() {
	perl -0777 -pe 's/^.*\n[-+]+\n(?: .*\n)*\(\d+ rows?\)\n/$& =~ m{Hash Cond} ? "(a plan)\n" : $&/gme;
		s/^(-- parallel with parallel-aware hash join\n(?:(?!rollback).*\n)*? t +\| )[tf]$/$1?/gm' "$1"
}

# only_plans_differ TESTS RESULT: a test may have several expected files.
only_plans_differ() {
	local name expected

	name=$(basename "$2" .out)
	for expected in "$1/expected/$name"{_[0-9],}.out; do
		[[ -f $expected ]] || continue
		if diff -u <(without_hash_joins "$expected") <(without_hash_joins "$2") >"$work/diff"; then
			return
		fi
	done
	cat "$work/diff"
	return 1
}

run_postgres_tests() {
	local tests=$1/source/src/test/regress programs=$1/build/src/test/regress test

	server_settings+=("session_preload_libraries = 'bloomfilter'" 'bloomfilter.enable_join_filters = on')
	use_server
	make_server_dir "$work/postgres"
	quietly make --silent -C "$programs"

	# It exits with 1 if any output differs, as that of plans must.
	as_server_user "$programs/pg_regress" --bindir="$pg_bin" --inputdir="$tests" \
		--dlpath="$programs" --outputdir="$work/postgres" --schedule="$tests/parallel_schedule" \
		>"$work/postgres.log" || (($? == 1))
	show_crashes

	while read -r test; do
		verdict "$test" only_plans_differ "$tests" "$work/postgres/results/$test.out"
	done < <(sed -n 's/^test: //p' "$tests/parallel_schedule" | tr ' ' '\n')
	verdict 'plans have join filters' grep -rq BloomProbe "$work/postgres/results"
}

suite_upstream() {
	local tree

	tree=$("$PG_CONFIG" --bindir)/../..
	if [[ ! -d $tree/source/src/test/regress ]]; then
		skip "PG_CONFIG is not that of a server that scripts/cassert-server built"
		return
	fi
	run_tests apart run_postgres_tests "$(realpath "$tree")"
}
