# shellcheck shell=bash disable=SC2154 # variables come from harness.sh
# The trigger of docs/triggers.md, beside statement triggers that take turns, a filter index and neither.

triggers_ways=(plain index statement row)
triggers_seconds=2

triggers_recipe() {
	awk '/^```/ { if (inside) exit; inside = 1; next } inside' "$root/docs/triggers.md"
}

# triggers_follow WAY: the SQL that keeps a filter of the table "orders".
triggers_follow() {
	case $1 in
	index) echo 'CREATE INDEX ON orders USING bloomfilter (id) WITH (capacity = 1000000);' ;;
	row) triggers_recipe ;;
	statement)
		# What an INSERT runs of the recipe in release 1.1.0's manual.
		cat <<-'SQL'
			SELECT cbf_reserve('order_ids', 1e6, key_type => 'bigint');
			SELECT bloom_merge('order_ids', cbf_agg(id, 1e6)) FROM orders;
			CREATE FUNCTION track_order_ids() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
			DECLARE
			  came bigint[] := ARRAY(SELECT id FROM new_rows);
			BEGIN
			  PERFORM pg_advisory_xact_lock(hashtext('order_ids'));
			  PERFORM bloom_add_all('order_ids', came), bloom_remove_all('order_ids', '{}'::bigint[]);
			  RETURN NULL;
			END $$;
			CREATE TRIGGER track_inserts AFTER INSERT ON orders
			  REFERENCING NEW TABLE AS new_rows EXECUTE FUNCTION track_order_ids();
		SQL
		;;
	esac
}

triggers_clean_up() {
	sql <<-END
		SET client_min_messages = error;
		DROP TABLE IF EXISTS orders, order_ids;
		DROP ROUTINE IF EXISTS track_order_ids, add_orders;
	END
}

# triggers_set_up WAY: every measurement starts afresh, so that none inherits bloat.
triggers_set_up() {
	triggers_clean_up
	sql >/dev/null <<-SQL
		CREATE TABLE orders AS SELECT id FROM some_keys LIMIT $((keys / 10));
		$(triggers_follow "$1")
		CREATE PROCEDURE add_orders(how_many int) LANGUAGE plpgsql AS \$\$
		BEGIN
			INSERT INTO orders SELECT (random() - 0.5) * 1.8e19 FROM generate_series(1, how_many);
		EXCEPTION WHEN deadlock_detected THEN
			PERFORM nextval('deadlocks');
		END \$\$;
		VACUUM (FREEZE, ANALYZE) orders;
	SQL
}

# triggers_sample_writers WAY ROWS
triggers_sample_writers() {
	local result

	result=$(deadlocks_of "CALL add_orders($2);" --client=16 --time="$triggers_seconds")
	sample "$1" "${result% *}"
	sample "$1_deadlocks" "${result#* }"
}

# triggers_sample_bulk WAY ROWS
triggers_sample_bulk() {
	sample "$1" "$(sql <<<"\\timing on
		CALL add_orders($2);" | awk '$1 == "Time:" { print $2 }')"
	sample "$1_size" "$(sql --command="SELECT pg_indexes_size('orders')
		+ coalesce(pg_total_relation_size(to_regclass('order_ids')), 0)")"
}

# triggers_race writers|bulk ROWS
triggers_race() {
	local round way

	forget_samples
	for ((round = 0; round < long_rounds; round++)); do
		for way in "${triggers_ways[@]}"; do
			triggers_set_up "$way"
			"triggers_sample_$1" "$way" "$2"
		done
	done
}

bench_triggers_once() {
	local count way
	local -A labels=([index]='filter index' [statement]='statement trigger with a lock'
		[row]="the manual's row trigger")

	# Writers hold their locks while the commit is flushed, so leaving that out would flatter them.
	sql --command='ALTER SYSTEM SET fsync = on' --command='SELECT pg_reload_conf()' >/dev/null
	for count in 1 50; do
		heading "Following a table: 16 writers, $count-row INSERTs; pgbench, fsync on"
		triggers_race writers "$count"
		report 'floor: no filter' "$(median plain)" tps
		for way in "${triggers_ways[@]:1}"; do
			report_ratio "${labels[$way]}" "$(median "$way")" tps plain "$(median plain)"
			report '  deadlocked' "$(median "${way}_deadlocks")" % '<= 0'
		done
		report_ratio "${labels[row]}" "$(median row)" tps statement "$(median statement)" '>= 2'
	done
	sql --command='ALTER SYSTEM RESET fsync' --command='SELECT pg_reload_conf()' >/dev/null

	heading "Following a table: one INSERT of $(grouped $((keys / 10))) rows; fsync off"
	triggers_race bulk $((keys / 10))
	report 'floor: no filter' "$(median plain)" ms
	for way in index statement row; do
		compare "${labels[$way]}" "$way" plain
		report '  size of the filter' "$(megabytes "$(median "${way}_size")")" MB
	done
	triggers_clean_up
}
