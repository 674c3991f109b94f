# shellcheck shell=bash disable=SC2154 # variables come from harness.sh
# Named filters, beside the table of hashes that they would replace.
#
# A contender is a relation named after its kind: "hashes" is the table, and the others are filters.

declare -A named_options=(
	[plain]=''
	[removable]=', removable => true'
	[plain_ttl]=", ttl => '30 days'"
	[removable_ttl]=", ttl => '30 days', removable => true"
	[plain_brief]=", ttl => '2 seconds'"
	[removable_brief]=", ttl => '2 seconds', removable => true"
)
named_contenders=(hashes plain removable)
named_seconds=2

# For pgbench: a batch of keys that nothing holds yet.
named_pick='\set fresh random(1, 9000000000000000000)'
named_fresh='ARRAY(SELECT generate_series(:fresh::bigint, :fresh::bigint + 199))'

# named_make KIND [ERROR RATE]: makes it afresh.
named_make() {
	sql --command='SET client_min_messages = error' --command="DROP TABLE IF EXISTS $1"
	if [[ $1 == hashes ]]; then
		sql --command='CREATE TABLE hashes (h bigint PRIMARY KEY)'
	else
		sql --command="SELECT bloom_reserve('$1', $keys, ${2:-0.01}, key_type => 'bigint'${named_options[$1]})"
	fi >/dev/null
}

# named_add KIND ARRAY: a query that adds keys, and learns which were new.
named_add() {
	if [[ $1 == hashes ]]; then
		echo "WITH added AS (INSERT INTO hashes SELECT hashint8extended(id, 0) FROM unnest($2) id ORDER BY 1
			ON CONFLICT DO NOTHING RETURNING h) SELECT count(*) FROM added"
	else
		echo "SELECT cardinality(bloom_add_new_all('$1', $2))"
	fi
}

# named_probe KIND ARRAY: a query that tests each key.
named_probe() {
	if [[ $1 == hashes ]]; then
		echo "SELECT cardinality(ARRAY(SELECT (SELECT true FROM hashes WHERE h = hashint8extended(id, 0))
			FROM unnest($2) id))"
	else
		echo "SELECT cardinality(bloom_contains_each('$1', $2))"
	fi
}

named_bytes() {
	sql --command="SELECT pg_total_relation_size('$1')"
}

# named_compare LABEL MEASURE UNIT PLAIN'S TARGET REMOVABLE'S TARGET: the targets are shares of the table's.
named_compare() {
	local table

	table=$(median "hashes_$2")
	report "$1: table" "$table" "$3"
	report_ratio '  plain' "$(median "plain_$2")" "$3" table "$table" "$4"
	report_ratio '  removable' "$(median "removable_$2")" "$3" table "$table" "$5"
}

named_workers() {
	local kind workers

	forget_samples
	for kind in "${named_contenders[@]}"; do
		for workers in 1 8; do
			named_make "$kind"
			sample "${kind}_$workers" "$(tps "$named_pick
				BEGIN;
				$(named_add "$kind" "$named_fresh");
				\\sleep 50 ms
				COMMIT;" --client="$workers" --time="$named_seconds")"
		done
	done
	heading 'Named filters: 8 workers, with batches of 200 and 50 ms of other work in each transaction'
	for kind in "${named_contenders[@]}"; do
		report_ratio "${kind/hashes/table}" "$(median "${kind}_8")" tps '1 worker' "$(median "${kind}_1")" \
			"$([[ $kind == hashes ]] || echo '>= 6')"
	done
}

named_deadlocks() {
	local kind result

	heading 'Named filters: 8 workers, with two batches of different keys in each transaction'
	for kind in "${named_contenders[@]}"; do
		named_make "$kind"
		sql <<-SQL
			CREATE PROCEDURE add_twice(first bigint) LANGUAGE plpgsql AS \$\$
			DECLARE
				ids bigint[] := ARRAY(SELECT generate_series(first, first + 199));
				added bigint;
			BEGIN
				$(named_add "$kind" 'ids[:100]') INTO added;
				$(named_add "$kind" 'ids[101:]') INTO added;
			EXCEPTION WHEN deadlock_detected THEN
				PERFORM nextval('deadlocks');
			END \$\$;
		SQL
		result=$(deadlocks_of "$named_pick
			CALL add_twice(:fresh);" --client=8 --time="$named_seconds")
		report "deadlocked: ${kind/hashes/table}" "${result#* }" % "$([[ $kind == hashes ]] || echo '<= 0')"
		sql --command='DROP PROCEDURE add_twice'
	done
}

named_row_by_row() {
	local count=$((keys / 5)) round kind call

	sql <<-'SQL'
		CREATE FUNCTION add_hash(id bigint) RETURNS boolean LANGUAGE plpgsql AS $$
		BEGIN
			INSERT INTO hashes VALUES (hashint8extended(id, 0)) ON CONFLICT DO NOTHING;
			RETURN FOUND;
		END $$;
	SQL
	forget_samples
	for ((round = 0; round < long_rounds; round++)); do
		for kind in "${named_contenders[@]}"; do
			call="bloom_add_new('$kind', n)"
			[[ $kind != hashes ]] || call='add_hash(n)'
			named_make "$kind"
			sample "${kind}_time" "$(cpu_time <<<"SELECT count(*) FROM numbers(1, $count) WHERE $call;")"
			sample "${kind}_singly" "$(named_bytes "$kind")"
		done
	done
	sql --command='DROP FUNCTION add_hash'

	heading "Named filters: $(grouped "$count") single adds in one statement"
	named_compare CPU time ms '<= 1' '<= 1'
	for kind in "${named_contenders[@]}"; do
		named_make "$kind"
		sql --command="$(named_add "$kind" "ARRAY(SELECT n FROM numbers(1, $count))")" >/dev/null
		report_ratio "size: ${kind/hashes/table}" "$(megabytes "$(median "${kind}_singly")")" MB 'one batch' \
			"$(megabytes "$(named_bytes "$kind")")" "$([[ $kind == hashes ]] || echo '<= 3')"
	done
}

# named_bloat LABEL KIND TARGET PGBENCH'S LIMIT: the contents are what VACUUM FULL leaves.
named_bloat() {
	local grown

	named_make "$2" 1e-5
	tps "$named_pick
		$(named_add "$2" "$named_fresh");" --client=4 "$4" >/dev/null
	grown=$(named_bytes "$2")
	sql --command="VACUUM FULL $2"
	report_ratio "$1" "$(megabytes "$grown")" MB contents "$(megabytes "$(named_bytes "$2")")" "$3"
}

named_expiry() {
	local batches="--transactions=$((keys * 3 / 10000 + 1))"

	heading 'Named filters: size under 4 writers of batches of 200, at an error rate of 1e-5; no VACUUM'
	named_bloat table hashes '' "$batches"
	named_bloat 'plain, ttl of 30 days' plain_ttl '<= 1.5' "$batches"
	named_bloat 'removable, ttl of 30 days' removable_ttl '<= 1.5' "$batches"
	named_bloat 'plain, ttl of 2 seconds' plain_brief '<= 4' --time=6
	named_bloat 'removable, ttl of 2 seconds' removable_brief '<= 4' --time=6
}

# named_in_batches QUERY FIRST COUNT: microseconds of CPU for each key, commits included.
named_in_batches() {
	local time

	time=$(cpu_time <<-END
		PREPARE batch(int) AS $1;
		SELECT format('EXECUTE batch(%s)', n) FROM numbers($2, $3) \\gexec
	END
	)
	calc "$time / $3"
}

# Leaves the contenders full, with the keys from 0 up to $named_held.
named_batches() {
	local each=$((keys / 2000 / ROUNDS)) ids="(SELECT ids FROM batches WHERE n = \$1)" half round kind

	each=$((each > 0 ? each : 1))
	half=$((each * ROUNDS))
	named_held=$((2000 * half))
	sql <<-END
		CREATE TABLE batches (n int PRIMARY KEY, ids bigint[]);
		ALTER TABLE batches ALTER ids SET STORAGE EXTERNAL;
		INSERT INTO batches SELECT b, ARRAY(SELECT n FROM numbers(1000 * b, 1000)) FROM generate_series(0, 3 * $half) b;
	END
	for kind in "${named_contenders[@]}" removable_ttl; do
		named_make "$kind"
		named_in_batches "$(named_add "$kind" "$ids")" 0 "$half" >/dev/null
	done

	forget_samples
	for ((round = 0; round < ROUNDS; round++)); do
		for kind in "${named_contenders[@]}" removable_ttl; do
			sample "${kind}_add" "$(named_in_batches "$(named_add "$kind" "$ids")" $((half + round * each)) "$each")"
		done
	done
	for kind in hashes removable removable_ttl; do
		sample "${kind}_size" "$(calc "$(named_bytes "$kind") / $named_held")"
	done
	sql --command='VACUUM ANALYZE hashes, plain, removable'
	for ((round = 0; round < ROUNDS; round++)); do
		for kind in "${named_contenders[@]}"; do
			sample "${kind}_probe" "$(named_in_batches "$(named_probe "$kind" "$ids")" \
				$((2 * half - half / 2)) "$half")"
		done
	done
	sql --command='DROP TABLE batches'

	heading "Named filters: batches of 1,000, up to $(grouped "$named_held") keys; half the probes find theirs"
	named_compare 'CPU for an add' add us/key '<= 0.45' '<= 0.8'
	named_compare 'CPU for a probe' probe us/key '<= 0.2' '<= 0.3'
	report 'size: table' "$(median hashes_size)" B/key
	report '  removable' "$(median removable_size)" B/key '<= 12'
	report '  removable, with a ttl' "$(median removable_ttl_size)" B/key '<= 12'
}

named_removals() {
	local count=$((keys / 10)) kind strangers held

	strangers="ARRAY(SELECT -n FROM numbers(1, $count))"
	held="ARRAY(SELECT n FROM numbers(0, $named_held))"
	heading "Named filters: keys erased by removing $(grouped "$count") that were never added"
	report table "$(sql --command="WITH gone AS (DELETE FROM hashes USING unnest($strangers) id
		WHERE h = hashint8extended(id, 0) RETURNING h) SELECT count(*) FROM gone")" keys
	for kind in removable removable_ttl; do
		sql --command="SELECT cardinality(bloom_remove_all('$kind', $strangers))" >/dev/null
		report "${kind/_ttl/, with a ttl}" "$(sql --command="SELECT count(*)
			FROM unnest(bloom_contains_each('$kind', $held)) found WHERE NOT found")" keys '<= 0'
	done
}

# named_call_time STATEMENT CALLS: microseconds under pgbench. Half the values of :n are keys.
named_call_time() {
	calc "1e6 / $(tps "$named_pick
		\\set n random(0, 2 * $named_held)
		$1;" --transactions="$2")"
}

named_single_calls() {
	local calls=$((keys / 200)) round kind probe add start

	forget_samples
	for ((round = 0; round < ROUNDS; round++)); do
		for kind in "${named_contenders[@]}"; do
			probe="SELECT bloom_contains('$kind', :n::bigint)"
			[[ $kind != hashes ]] || probe='SELECT true FROM hashes WHERE h = hashint8extended(:n::bigint, 0)'
			sample "${kind}_probe" "$(named_call_time "$probe" $((4 * calls)))"
		done
	done
	for ((round = 0; round < ROUNDS; round++)); do
		for kind in "${named_contenders[@]}"; do
			add="SELECT bloom_add('$kind', :fresh::bigint)"
			[[ $kind != hashes ]] ||
				add='INSERT INTO hashes VALUES (hashint8extended(:fresh::bigint, 0)) ON CONFLICT DO NOTHING'
			start=$(sql --command='SELECT pg_current_wal_insert_lsn()')
			sample "${kind}_add" "$(named_call_time "$add" "$calls")"
			sample "${kind}_wal" "$(sql --command="SELECT (pg_current_wal_insert_lsn() - '$start') / $calls")"
		done
	done

	heading 'Named filters: single calls under pgbench, prepared; fsync off'
	named_compare probe probe us '<= 0.9' '<= 0.9'
	named_compare add add us '<= 1.5' '<= 1.5'
	report 'WAL for an add and its commit: table' "$(median hashes_wal)" bytes
	report '  plain' "$(median plain_wal)" bytes '< 1000'
	report '  removable' "$(median removable_wal)" bytes '< 1000'
}

bench_named_once() {
	local kind

	named_workers
	named_deadlocks
	named_row_by_row
	named_expiry
	named_batches
	named_removals
	named_single_calls
	for kind in hashes "${!named_options[@]}"; do
		sql --command="DROP TABLE $kind"
	done
}
