# shellcheck shell=bash disable=SC2154 # variables come from harness.sh
# The skip index on log lines and their attributes, beside GIN.

# Each line has one of 200 wordings, the commonest far more often than the rarest, and fresh ids.
logs_generator() {
	sql >/dev/null <<-'END'
		CREATE EXTENSION pg_trgm;
		CREATE FUNCTION log_word(n bigint) RETURNS text LANGUAGE sql IMMUTABLE
		RETURN translate(left(md5('word' || n), 4 + n::int % 6), '0123456789', 'ghilnorstu');
		CREATE FUNCTION log_rows(first bigint, how_many bigint) RETURNS TABLE (message text, attrs jsonb)
		LANGUAGE sql STABLE AS $$
		  SELECT format('%s %s [%s] %s %s for request %s from %s: %s %s in %s ms',
		                to_char(timestamp '2026-01-01' + n * interval '37 ms', 'YYYY-MM-DD HH24:MI:SS.MS'),
		                level, log_word(kind % 12), log_word(100 + kind), log_word(400 + kind), md5(n::text)::uuid,
		                inet '10.0.0.0' + (r >> 20 & 65535), log_word(700 + kind), log_word(1000 + kind), r >> 40 & 1023),
		         jsonb_build_object('level', level, 'service', log_word(kind % 12), 'request', md5(n::text)::uuid,
		                            'user', jsonb_build_object('id', r >> 20 & 65535), 'status', 200 + kind % 5 * 100)
		  FROM (SELECT n, r, floor(power(200, (r & 1048575) / 1048576.0::float8))::int AS kind,
		               CASE WHEN n % 50 = 0 THEN 'ERROR' ELSE 'INFO' END AS level
		        FROM numbers(first, how_many), random_key(n) r OFFSET 0) drawn
		$$;
	END
}

# logs_index TABLE METHOD: the method is skip, gin or none.
logs_index() {
	[[ $2 == none ]] || echo "CREATE INDEX $1_$2 ON $1 USING ${logs_methods[$2]};"
}

# logs_buffers TABLE: the mean over 50 searches for a row's id.
logs_buffers() {
	sql --command="ANALYZE $1" \
		--command="SELECT avg(buffers_used(format('SELECT * FROM $1 WHERE $logs_search', md5((1 + n * $keys / 50)::text)::uuid)))
		           FROM numbers(0, 50)"
}

# logs_note METHOD STATE TABLE: samples the size of the table's one index, and what a search reads.
logs_note() {
	sample "$1_$2_size" "$(megabytes "$(sql --command="SELECT pg_indexes_size('$3')")")"
	sample "$1_$2_buffers" "$(logs_buffers "$3")"
}

# logs_write TABLE FIRST STATEMENTS ROWS: one writer's CPU in milliseconds, and its longest statement.
logs_write() {
	sql <<-SQL
		LOAD 'bloomfilter';
		CREATE TEMP TABLE batches AS
		SELECT array_agg($logs_column) AS batch FROM (SELECT *, row_number() OVER () - 1 AS n FROM log_rows($2, $3 * $4)) r
		GROUP BY n / $4 ORDER BY n / $4;
		SELECT cpu_milliseconds() AS before \\gset
		DO \$\$
		DECLARE
		    next record;
		    started timestamptz;
		    longest interval := '0';
		BEGIN
		    FOR next IN TABLE batches LOOP
		        started := clock_timestamp();
		        INSERT INTO $1 SELECT unnest(next.batch);
		        COMMIT;
		        longest := greatest(longest, clock_timestamp() - started);
		    END LOOP;
		    PERFORM set_config('bench.longest', (1000 * extract(epoch FROM longest))::text, false);
		END \$\$;
		SELECT cpu_milliseconds() - :before || ' ' || current_setting('bench.longest');
	SQL
}

# logs_settle METHOD: the CPU that this takes, in milliseconds.
logs_settle() {
	if [[ $1 == gin ]]; then cpu_time <<<"SELECT gin_clean_pending_list('grown_gin_gin');"; else echo 0; fi
}

# logs_writers METHOD ROWS FIRST: four writers add a tenth to the grown table, after a checkpoint.
# GIN puts off much of its work, so its pending list is empty at the start and at the end.
logs_writers() {
	local each=$((keys / 40)) writer before cpu pause
	local -a writers=()

	logs_settle "$1" >/dev/null
	before=$(sql --command=CHECKPOINT --command='SELECT pg_current_wal_insert_lsn()')
	for writer in 0 1 2 3; do
		logs_write "grown_$1" $(($3 + writer * each)) $((each / $2)) "$2" >"$work/writer_$writer" &
		writers+=($!)
	done
	wait "${writers[@]}"
	read -r cpu pause < <(awk '{ cpu += $1; if ($2 > pause) pause = $2 } END { print cpu, pause }' "$work"/writer_?)
	sample "$1_$2_cpu" "$(calc "1000 * ($cpu + $(logs_settle "$1")) / (4 * $each)")"
	sample "$1_$2_pause" "$pause"
	sample "$1_$2_wal" "$(sql --command="SELECT (pg_current_wal_insert_lsn() - '$before') / (4 * $each)")"
}

logs_measure() {
	local method

	forget_samples
	sql --command="CREATE TABLE built AS SELECT $logs_column FROM log_rows(1, $keys)" --command='VACUUM built'
	report 'the table' "$(megabytes "$(sql --command="SELECT pg_table_size('built')")")" MB
	for method in none skip gin; do
		if [[ $method != none ]]; then
			sample "${method}_build" "$(cpu_time <<<"SET maintenance_work_mem = '64MB'; $(logs_index built "$method")")"
			logs_note "$method" built built
			sql --command="DROP INDEX built_$method"
		fi
		sql <<-END
			CREATE TABLE grown_$method (LIKE built);
			$(logs_index "grown_$method" "$method")
			SET work_mem = '4MB';
			INSERT INTO grown_$method TABLE built;
		END
		[[ $method == none ]] || logs_note "$method" grown "grown_$method"
		logs_writers "$method" 1 $((2 * keys))
		logs_writers "$method" 100 $((3 * keys))
		sql --command="DROP TABLE grown_$method"
	done
	sql --command='DROP TABLE built'
}

# logs_compare LABEL SAMPLE UNIT [TARGET]
logs_compare() {
	report_ratio "$1" "$(median "skip_$2")" "$3" "GIN's $(printf %.0f "$(median "gin_$2")")" "$(median "gin_$2")" "${4:-}"
}

# logs_compare_added LABEL SAMPLE UNIT TARGET: above what the table takes without an index.
logs_compare_added() {
	local method

	for method in skip gin; do
		sample "${method}_added_$2" "$(calc "$(median "${method}_$2") - $(median "none_$2")")"
	done
	logs_compare "$1" "added_$2" "$3" "$4"
}

# logs_report SIZE BUILD WRITES PAUSE BUFFERS: these are the targets.
logs_report() {
	local state count

	logs_compare 'CPU for a build' build ms "$2"
	for state in built grown; do
		logs_compare "size, $state" "${state}_size" MB "$1"
		logs_compare '  a search for an id' "${state}_buffers" buffers "$5"
	done
	for count in 1 100; do
		logs_compare_added "added CPU, $count rows an INSERT" "${count}_cpu" us/row "$3"
		logs_compare_added '  added WAL' "${count}_wal" bytes/row "$3"
		logs_compare '  the longest INSERT' "${count}_pause" ms "$4"
	done
}

# A word that is in every range, given so that the planner can't see it.
logs_wrong_choice() {
	local query="SELECT count(*) FROM built WHERE message LIKE (SELECT '%request%')"

	sql --command="CREATE TABLE built AS SELECT message FROM log_rows(1, $keys)" \
		--command="$(logs_index built skip)" --command='VACUUM ANALYZE built'
	contender index "$query"
	contender scan "$query" 'enable_bitmapscan = off'
	contender index_by_default "$query" "$default_settings"
	contender scan_by_default "$query" "enable_bitmapscan = off; SET $default_settings"
	race
	compare 'the index, chosen wrongly' index scan '<= 1.3'
	compare '  at default settings' index_by_default scan_by_default '<= 1.3'
	sql --command='DROP TABLE built'
}

bench_logs_once() {
	local logs_column logs_search
	local -A logs_methods

	logs_generator
	heading "LIKE on $(grouped "$keys") log lines, beside pg_trgm; one round, four writers"
	logs_column=message
	logs_search="message LIKE ''%%%s%%''"
	logs_methods=([skip]='bloomskip (message text_pattern_ops)' [gin]='gin (message gin_trgm_ops)')
	logs_measure
	logs_report '<= 0.167' '<= 0.1' '<= 0.333' '< 1' '<= 0.25'
	logs_wrong_choice

	heading "@> on $(grouped "$keys") documents, beside jsonb_path_ops; one round, four writers"
	logs_column=attrs
	logs_search="attrs @> ''{\"request\": \"%s\"}''"
	logs_methods=([skip]='bloomskip (attrs)' [gin]='gin (attrs jsonb_path_ops)')
	logs_measure
	logs_report '<= 0.25' '' '<= 0.5' '' ''
	report 'the dearer search' "$(calc "$(median skip_built_buffers) > $(median skip_grown_buffers) ? \
		$(median skip_built_buffers) : $(median skip_grown_buffers)")" buffers '<= 40'
}
