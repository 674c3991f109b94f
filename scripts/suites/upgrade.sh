# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with scripts/lib
# shellcheck disable=SC2030,SC2031 # each cluster has its own $work
# pg_upgrade from the server that OLD_PG_CONFIG names to that of PG_CONFIG.

need_old_postgres() {
	local pg_major PG_CONFIG=$OLD_PG_CONFIG

	need_postgres
	OLD_PG_CONFIG=$PG_CONFIG
}

need_upgrade() {
	need_postgres
	[[ -z ${OLD_PG_CONFIG:-} ]] || need_old_postgres
}

# in_cluster NAME COMMAND...: run it in a $work of its own. Its server ends with it.
in_cluster() (
	work=$upgrade_dir/$1
	shift

	start_exit_actions
	mkdir -p "$work"
	"$@"
)

# Both clusters must agree on checksums, whose default changed in PostgreSQL 18.
stop_for_upgrade() {
	local checksums

	checksums=$(sql --command='SHOW data_checksums')
	quietly server_ctl stop
	[[ $checksums == on ]] ||
		quietly as_server_user "$pg_bin/pg_checksums" --enable --no-sync "$work/server/data"
}

# Every answer to every key, the filters' bytes, and the indexes' layers.
describe_sample() {
	sql --command='TABLE sample.report' --command='TABLE sample.contents' \
		--command='SELECT name, ready, layers, stale, fill, problem FROM bloom_filters ORDER BY 1'
}

fill_old_cluster() {
	PG_CONFIG=$OLD_PG_CONFIG
	compiler=${CC:-}
	build_extension
	start_server
	sql --file="$work/source/test/fixtures/sample.sql"
	describe_sample >"$upgrade_dir/before"
	stop_for_upgrade
}

# prints EXPECTED COMMAND...
prints() {
	diff <(echo "$1") <("${@:2}" 2>&1)
}

check_upgraded_sample() {
	local sound='SELECT count(*) > 0, array_agg(filter) FILTER (WHERE sound IS NOT TRUE)
		FROM sample.report'

	verdict 'filters have the same bytes and answers' prints "$(<"$upgrade_dir/before")" \
		describe_sample
	verdict 'filters have every key' prints 't|' sql --command="$sound"
	verdict 'filters take more keys' prints 't|' \
		sql --command='CALL sample.add_keys(2001, 5000)' --command="$sound"
	verdict 'VACUUM rebuilds an index' prints '0|t|0' \
		sql --command='DELETE FROM sample.added WHERE id > 1000' --command='VACUUM sample.added' \
		--command="SELECT stale, estimated_keys < 1100, bloom_verify('sample.by_id')
			FROM bloom_info('sample.by_id')"
}

upgrade_to_new_cluster() {
	local old=$upgrade_dir/old

	start_server
	sql --command='DROP EXTENSION bloomfilter'
	stop_for_upgrade
	if ! quietly as_server_user env -C "$work/server" LC_ALL=C "$pg_bin/pg_upgrade" \
		--old-bindir="$old/install$("$OLD_PG_CONFIG" --bindir)" --old-datadir="$old/server/data" \
		--new-bindir="$pg_bin" --new-datadir="$work/server/data"; then
		find "$work/server" -path '*pg_upgrade*' -type f \( -name '*.log' -o -name '*.txt' \) \
			-exec tail -n 15 {} + >&2
		die "pg_upgrade failed"
	fi
	quietly server_ctl start --log="$server_log"
	check_upgraded_sample >"$upgrade_dir/results"
}

suite_upgrade() {
	local upgrade_dir=$work/upgrade

	if [[ -z ${OLD_PG_CONFIG:-} ]]; then
		skip "OLD_PG_CONFIG does not name the server to upgrade from"
		return
	fi

	use_server
	local server_settings=("${server_settings[@]}" 'jit = off')
	local server_has_tcp=false
	in_cluster old fill_old_cluster
	in_cluster new upgrade_to_new_cluster
	run_tests cat "$upgrade_dir/results"
}
