# shellcheck shell=bash disable=SC2154 # variables come from harness.sh
# One key at a time against a large stored filter, beside a primary-key lookup.

# latency STATEMENT: microseconds under pgbench, with :n drawn from the row numbers.
latency() {
	printf '%s\n' "\\set n random(1, $rows)" "$1;" |
		pgbench --no-vacuum --protocol=prepared --time=1 --file=- |
		awk '$1 == "tps" { print 1e6 / $3 }'
}

bench_probe() {
	local type=$1 round buffers

	store_filter stored_large "$type" all_rows
	[[ $type != cf ]] || store_filter stored_plain bf all_rows
	sql >/dev/null <<-END
		CREATE TABLE indexed AS TABLE all_rows;
		ALTER TABLE indexed ADD PRIMARY KEY (id);
		VACUUM (FREEZE, ANALYZE) indexed;
		SELECT pg_prewarm('indexed_pkey');
	END

	# The first probe of a session also reads the catalogs, so it doesn't count.
	buffers=$(sql <<-END
		SELECT max(used) FILTER (WHERE n > 1)
		FROM numbers(1, 1000), buffers_used(
			format('SELECT ${type}_contains(filter, %s) FROM stored_large', random_key(n))) used
	END
	)

	forget_samples
	for ((round = 0; round < ROUNDS; round++)); do
		sample lookup "$(latency 'SELECT true FROM indexed WHERE id = random_key(:n)')"
		sample probe "$(latency "SELECT ${type}_contains(filter, random_key(:n)) FROM stored_large")"
		[[ $type != cf ]] ||
			sample bf "$(latency 'SELECT bf_contains(filter, random_key(:n)) FROM stored_plain')"
	done
	sql --command='DROP TABLE indexed'

	heading "$type: one probe of a stored filter of $(grouped "$rows") keys"
	report 'most read by any of 1,000 probes' "$buffers" buffers '<= 12'
	report 'peer: primary-key lookup, pgbench' "$(median lookup)" us
	report_ratio 'probe, pgbench' "$(median probe)" us lookup "$(median lookup)" \
		"$(bloom_only "$type" '<= 1.25')"
	[[ $type != cf ]] || report_ratio '  beside bf' "$(median probe)" us bf "$(median bf)" '<= 1.5'
}
