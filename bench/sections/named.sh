# shellcheck shell=bash disable=SC2154 # variables come from harness.sh
# Named filters, beside the indexed table that they would replace.

single_calls=5000

# call_time STATEMENT [CALLS]: microseconds under pgbench. :n is the number of
# a key in some_keys, and :fresh is a key that nothing holds yet.
call_time() {
	printf '%s\n' "\\set n random(1, $keys)" "\\set fresh random(1, 9000000000000000000)" "$1;" |
		pgbench --no-vacuum --protocol=prepared --transactions="${2:-$single_calls}" --file=- |
		awk '$1 == "tps" { print 1e6 / $3 }'
}

# batch_time FUNCTION FILTER FIRST: microseconds a key, in batches of 1,000.
batch_time() {
	calc "$(call_time "SELECT $1('$2', ARRAY(
		SELECT random_key($3::bigint + i) FROM generate_series(1, 1000) i))" 50) / 1000"
}

# sample_named NAME FILTER: one round of single calls.
sample_named() {
	local start

	sample "$1_probe" "$(call_time "SELECT bloom_contains('$2', random_key(:n))")"
	start=$(sql --command='SELECT pg_current_wal_insert_lsn()')
	sample "$1_add" "$(call_time "SELECT bloom_add('$2', :fresh::bigint)")"
	sample "$1_wal" "$(sql --command="SELECT (pg_current_wal_insert_lsn() - '$start') / $single_calls")"
}

bench_named_once() {
	local type round

	sql >/dev/null <<-END
		CREATE TABLE named_peer AS SELECT id FROM some_keys;
		ALTER TABLE named_peer ADD PRIMARY KEY (id);
		VACUUM (FREEZE, ANALYZE) named_peer;
	END

	for type in cbf bf; do
		# The vast filter holds few keys, since nearly each one takes a row of its own.
		sql >/dev/null <<-END
			SELECT ${type}_reserve('named_usual', $keys), ${type}_reserve('named_vast', 2e9);
			SELECT bloom_add_all('named_usual', ARRAY(SELECT id FROM some_keys LIMIT $keys / 2));
			SELECT bloom_add_all('named_vast', ARRAY(SELECT id FROM some_keys LIMIT $keys / 10));
			VACUUM (FREEZE) named_usual, named_vast;
		END

		forget_samples
		for ((round = 0; round < ROUNDS; round++)); do
			sample lookup "$(call_time 'SELECT true FROM named_peer WHERE id = random_key(:n)')"
			sample insert "$(call_time 'INSERT INTO named_peer VALUES (:fresh)')"
			sample_named usual named_usual
			sample_named vast named_vast
			sample batch_probe "$(batch_time bloom_contains_each named_usual :n)"
			sample batch_add "$(batch_time bloom_add_all named_usual :fresh)"
			sample reserve "$(sql <<-END | awk '$1 == "Time:" { print $2 }'
				BEGIN;
				\\timing on
				SELECT ${type}_reserve('named_empty', 2e9, 1e-6);
				\\timing off
				ROLLBACK;
			END
			)"
		done
		sql --command='DROP TABLE named_usual, named_vast'
		report_named "$type"
	done
	sql --command='DROP TABLE named_peer'
}

report_named() {
	local probe add

	probe=$(median usual_probe)
	add=$(median usual_add)
	heading "$1_reserve: a named filter for $(grouped "$keys") keys, from half full; pgbench, fsync off"
	report 'peer: primary-key lookup' "$(median lookup)" us
	report_ratio 'probe' "$probe" us lookup "$(median lookup)" '<= 1.5'
	report_ratio '  at a capacity of 2 billion' "$(median vast_probe)" us probe "$probe"
	report 'probe in batches of 1,000' "$(median batch_probe)" us/key
	report_ratio '  single calls' "$probe" us batch "$(median batch_probe)" '>= 10'
	report 'peer: one-row INSERT, indexed' "$(median insert)" us
	report_ratio 'add' "$add" us INSERT "$(median insert)" '<= 1.5'
	report_ratio '  at a capacity of 2 billion' "$(median vast_add)" us add "$add"
	report 'add in batches of 1,000' "$(median batch_add)" us/key
	report_ratio '  single calls' "$add" us batch "$(median batch_add)" '>= 10'
	report 'WAL for an add and its commit' "$(median usual_wal)" bytes '< 1000'
	report '  at a capacity of 2 billion' "$(median vast_wal)" bytes '< 1000'
	report 'reserving 2 billion keys at 1e-6' "$(median reserve)" ms
}
