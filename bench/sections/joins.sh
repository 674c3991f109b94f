# shellcheck shell=bash disable=SC2154 # variables come from harness.sh
# Hash joins with and without join filters.

# joins_race LABEL TARGET SETTINGS QUERY
joins_race() {
	contender off "$4" "$3"
	contender on "$4" "$3; SET bloomfilter.enable_join_filters = on"
	race "LOAD 'bloomfilter';"
	report_speedup "$1" "$(median on)" ms "$(median off)" "$2"
}

# Keys that are costly to read, in tables of which a cheap condition keeps few rows.
joins_costly_keys() {
	local star="SELECT count(*) FROM wide JOIN quarters a ON a.id = k1 JOIN quarters b ON b.id = k2
		JOIN quarters c ON c.id = k3 JOIN quarters d ON d.id = k4
		WHERE a.quarter < 3 AND b.quarter < 3 AND c.quarter < 3 AND d.quarter < 3"
	local toasted='SELECT count(*) FROM docs JOIN urls USING (url) WHERE quarter < 3'

	sql >/dev/null <<-END
		SELECT format('CREATE TABLE wide AS SELECT n %% 1000 AS status, %s, n %% 100 AS k1,
			n / 3 %% 100 AS k2, n / 7 %% 100 AS k3, n / 11 %% 100 AS k4
			FROM generate_series(1, $(scaled 500000)) n', string_agg('(n % 7)::text AS t' || i, ', '))
		FROM generate_series(1, 40) i \\gexec
		CREATE TABLE quarters AS SELECT id, id % 4 AS quarter FROM generate_series(0, 99) id;
		CREATE TABLE urls AS SELECT repeat(md5(id::text), 15) AS url, quarter FROM quarters;
		CREATE TABLE docs (status integer, url text, padding char(1900));
		ALTER TABLE docs ALTER url SET STORAGE EXTERNAL, ALTER padding SET STORAGE PLAIN;
		INSERT INTO docs SELECT n % 1000, repeat(md5((n % 100)::text), 15), ''
		FROM generate_series(1, $(scaled 30000)) n;
		VACUUM (FREEZE, ANALYZE) wide, quarters, urls, docs;
	END

	heading 'Joins on keys that are costly to read, with join filters against without'
	joins_race 'four keys after 40 columns of text' '>= 0.87' "$1" "$star"
	joins_race '  and a condition that keeps 0.5%' '>= 0.87' "$1" "$star AND status < 5"
	joins_race 'a key that is stored out of line' '>= 0.87' "$1" "$toasted"
	joins_race '  and a condition that keeps 1%' '>= 0.87' "$1" "$toasted AND status < 10"
	sql --command='DROP TABLE wide, quarters, urls, docs'
}

bench_joins_once() {
	local facts serial="$default_settings; SET max_parallel_workers_per_gather = 0"
	local join='SELECT count(*), sum(amount) FROM facts f JOIN'

	facts=$(scaled 4000000)
	sql >/dev/null <<-END
		CREATE TABLE facts AS
		SELECT random_key(n) AS id, n % 997 AS amount, abs(hashint4(n) % 1000) AS shop,
			abs(hashint4(-n) % 100000) AS item, abs(hashint4(n + $facts) % 2000) AS day
		FROM generate_series(1, $facts) n;
		SELECT format('CREATE TABLE one_in_%s AS SELECT random_key(n) AS id
			FROM generate_series(1, $facts, %1\$s) n', step) FROM unnest('{10, 200}'::int[]) step \\gexec
		SELECT format('CREATE TABLE %s AS SELECT id, id %% 100 AS class FROM generate_series(0, %s - 1) id', name, size)
		FROM (VALUES ('shops', 1000), ('items', 100000), ('days', 2000)) tables (name, size) \\gexec
		CREATE TABLE classes AS SELECT id, amount AS class FROM facts LIMIT $facts / 4;
		VACUUM (FREEZE, ANALYZE) facts, one_in_10, one_in_200, shops, items, days, classes;
	END

	heading "Joins of $(grouped "$facts") rows, with join filters against without; work_mem 4MB, JIT on"
	joins_race '0.5% match' '>= 4' "$serial" "$join one_in_200 USING (id)"
	joins_race '10% match' '>= 2.5' "$serial" "$join one_in_10 USING (id)"
	joins_race 'all match' '>= 0.87' "$serial" "$join items i ON i.id = f.item"
	joins_race '  a table as large, which spills' '>= 0.87' "$serial" \
		'SELECT count(*) FROM facts a JOIN facts b USING (id)'
	joins_race 'a star with three dimensions' '>= 3' "$serial" \
		"$join shops s ON s.id = shop JOIN items i ON i.id = item JOIN days d ON d.id = day
		WHERE s.class < 20 AND i.class < 10 AND d.class < 25"
	joins_race '0.5% match, default settings' '>= 3' "$default_settings" "$join one_in_200 USING (id)"

	# Left to itself, the planner shares no hash table that comes from so small a table.
	sql --command='ALTER TABLE one_in_200 SET (parallel_workers = 2)'
	sql --command="SET $default_settings" --command="EXPLAIN $join one_in_200 USING (id)" >"$work/plan"
	grep -q 'Parallel Hash' "$work/plan" || say "The next join has no Parallel Hash at this scale."
	joins_race '  with Parallel Hash' '>= 3' "$default_settings" "$join one_in_200 USING (id)"
	joins_race '0.5% match, picked from a large table' '' "$default_settings" \
		"$join classes w USING (id) WHERE w.class < 20"
	sql --command='DROP TABLE facts, one_in_10, one_in_200, shops, items, days, classes'

	joins_costly_keys "$serial"
}
