# shellcheck shell=bash disable=SC2154 # variables come from harness.sh
# Guards over 80 partitions, and what the library adds to planning other queries.

# guards_buffers CONDITION [SETTING]: of a second run, which finds the catalogs cached.
guards_buffers() {
	local explain="EXPLAIN (ANALYZE, BUFFERS, FORMAT YAML) SELECT * FROM guarded WHERE $1"

	sql <<-END | awk '/^    Shared (Hit|Read) Blocks/ { sum += $4 } END { print sum }'
		${2:+SET $2;}
		$explain \\g /dev/null
		$explain;
	END
}

# guards_planning_time PREAMBLE: in microseconds, in a new session.
guards_planning_time() {
	sql <<-SQL | awk '$1 == "Time:" { print $2 * 1000 / 5000 }'
		$1
		\\timing on
		DO 'BEGIN FOR i IN 1..5000 LOOP
			EXECUTE ''EXPLAIN SELECT * FROM unguarded a JOIN unguarded b USING (k) WHERE a.id = 1'';
		END LOOP; END';
	SQL
}

bench_guards_once() {
	local round each

	each=$(scaled 20000)
	heading "Guards over 80 partitions of $(grouped "$each") rows"
	sql >/dev/null <<-END
		CREATE TABLE guarded (day int, k bigint) PARTITION BY LIST (day);
		SELECT format('CREATE TABLE guarded_%s PARTITION OF guarded FOR VALUES IN (%1\$s)', day)
		FROM generate_series(0, 79) day \\gexec
		INSERT INTO guarded SELECT n / $each, n FROM generate_series(0, 80 * $each - 1) n;
		CREATE INDEX guarded_k ON guarded USING bloomfilter (k);
		CREATE TABLE unguarded (id int PRIMARY KEY, k int UNIQUE);
		VACUUM (FREEZE, ANALYZE) guarded;
	END
	report 'without guards' "$(guards_buffers 'k = 42' 'bloomfilter.enable_guards = off')" buffers
	report 'a hit' "$(guards_buffers 'k = 42')" buffers '<= 900'
	report '  guarded by hand as well' "$(guards_buffers "k = 42 AND (SELECT bloom_contains('guarded_k', 42))")" buffers '<= 900'
	report 'a miss' "$(guards_buffers 'k = -1')" buffers '<= 900'

	forget_samples
	for ((round = 0; round < ROUNDS; round++)); do
		sample without "$(guards_planning_time '')"
		sample with "$(guards_planning_time "LOAD 'bloomfilter';")"
	done
	report_ratio 'plan a join of other tables' "$(median with)" us 'no library' "$(median without)" '<= 1.05'
	sql --command='DROP TABLE guarded, unguarded'
}
