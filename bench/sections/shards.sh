# shellcheck shell=bash disable=SC2154 # variables come from harness.sh
# A join over postgres_fdw, with and without a filter sent to the shards.

# make_shard NUMBER EVENTS WANTED: its half of the events, and of the keys to find.
make_shard() {
	local shard=shard$1

	createdb "$shard"
	sql --dbname="$shard" <<-END
		CREATE EXTENSION bloomfilter;
		CREATE TABLE events AS SELECT hashint8extended(n, 0) AS id
		FROM generate_series($1 + 1, $2, 2) n;
		CREATE TABLE wanted AS SELECT hashint8extended(n, 0) AS id
		FROM generate_series($1 * ($3 / 2) + 1, ($1 + 1) * ($3 / 2)) n;
		VACUUM (FREEZE, ANALYZE) events, wanted;
	END

	# The default fetch_size of 100 would slow the plain join most.
	sql <<-END
		CREATE SERVER $shard FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '$PGHOST',
			port '$PGPORT', dbname '$shard', extensions 'bloomfilter', fetch_size '10000');
		CREATE USER MAPPING FOR CURRENT_USER SERVER $shard;
		CREATE FOREIGN TABLE events$1 () INHERITS (events) SERVER $shard
			OPTIONS (table_name 'events');
		CREATE FOREIGN TABLE wanted$1 () INHERITS (wanted) SERVER $shard
			OPTIONS (table_name 'wanted');
	END
}

# rows_moved QUERY: what its foreign scans return, of which a shard's filter is one row.
rows_moved() {
	sql --command="EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF) $1" | awk -F '[=)]' '
		/Foreign Scan/ { moved += $2 * $3 }
		/Rows Removed by Filter/ { sub(/.*: /, ""); moved += $0 }
		END { print moved }'
}

bench_shards_once() {
	local events wanted type plain='SELECT count(*) FROM events JOIN wanted USING (id)'
	local -A filtered

	events=$(scaled 1000000)
	wanted=$(scaled 10000)
	sql <<<'CREATE EXTENSION postgres_fdw;
	        CREATE TABLE events (id bigint);
	        CREATE TABLE wanted (id bigint);'
	make_shard 0 "$events" "$wanted"
	make_shard 1 "$events" "$wanted"
	sql --command='ANALYZE events, events0, events1, wanted, wanted0, wanted1'

	contender plain "$plain"
	for type in $TYPES; do
		filtered[$type]="$plain WHERE ${type}_contains((
			SELECT ${type}_union_agg(part)
			FROM (SELECT ${type}_agg(id, $wanted) FROM wanted0 UNION ALL
			      SELECT ${type}_agg(id, $wanted) FROM wanted1) shards (part)), events.id)"
		[[ $(sql --command="${filtered[$type]}") == $((wanted / 2 * 2)) ]] ||
			die "the join through a $type has the wrong rows"
		contender "$type" "${filtered[$type]}"
	done
	race

	heading "Join of $(grouped "$events") rows with $(grouped "$wanted") over postgres_fdw;" \
		'the two shards are databases of this one server'
	report 'plain foreign join' "$(median plain)" ms
	report '  moved' "$(rows_moved "$plain")" rows
	for type in $TYPES; do
		compare "$type: build, merge, send and join" "$type" plain
		report '  moved' "$(rows_moved "${filtered[$type]}")" rows
	done

	sql <<<'SET client_min_messages = error;
	        DROP EXTENSION postgres_fdw CASCADE;
	        DROP TABLE events, wanted;
	        DROP DATABASE shard0 (FORCE);
	        DROP DATABASE shard1 (FORCE);'
}
