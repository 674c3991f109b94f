# shellcheck shell=bash disable=SC2154 # variables come from harness.sh
# Ten times the usual number of keys. Each query takes seconds, so there is one round.

bench_tenfold_once() {
	# shellcheck disable=SC2034 # race reads it
	local ROUNDS=1 many=$((10 * rows)) type i parts='SELECT id FROM all_rows' query
	local source distinct self_sized

	# The same rows ten times over still fit in shared buffers.
	for ((i = 1; i < 10; i++)); do
		parts+=" UNION ALL SELECT id # $i FROM all_rows"
		((i != 7)) || sql --command="CREATE VIEW eightfold AS $parts"
	done
	sql --command="CREATE VIEW tenfold AS $parts"

	for type in $TYPES; do
		heading "$type: $(grouped "$many") keys"
		sql >/dev/null <<-END
			CREATE UNLOGGED TABLE stored_tenfold AS SELECT ${type}_agg(id, $many) AS filter FROM tenfold;
			VACUUM (FREEZE, ANALYZE) stored_tenfold;
		END
		query="SELECT pg_column_size(${type}_agg(id, $many)) FROM tenfold"
		contender count 'SELECT count(id) FROM tenfold'
		contender sized "$query"
		contender count-default 'SELECT count(id) FROM tenfold' "$default_settings"
		contender sized-default "$query" "$default_settings"
		contender 'id=' 'SELECT count(*) FROM all_rows WHERE id = 0'
		contender scan "SELECT count(*) FROM all_rows
		                WHERE NOT ${type}_contains((SELECT filter FROM stored_tenfold), id)"
		# With its room for later adds, a self-sized cbf of them all would be too large for a value.
		source=tenfold distinct=$many
		[[ $type != cbf ]] || source=eightfold distinct=$((8 * rows))
		self_sized="SELECT pg_column_size(${type}_agg(id)) FROM $source"
		contender self-sized "$self_sized"
		race

		compare "scan of $(grouped "$rows") rows" scan 'id='
		compare 'build, capacity given, default settings' sized-default count-default
		compare 'build, capacity given' sized count "$(bloom_only "$type" '<= 1')"
		report_ratio '  peak memory' "$(megabytes "$(peak "$query")")" MB filter \
			"$(megabytes "$(sql --command='SELECT pg_column_size(filter) FROM stored_tenfold')")" \
			"$(bloom_only "$type" '<= 1.25')"
		report_ratio "self-sized, $(grouped "$distinct") keys" "$(median self-sized)" ms count \
			"$(calc "$(median count) * $distinct / $many")" "$(bloom_only "$type" '<= 1')"
		report '  peak memory' "$(calc "$(peak "$self_sized") / $distinct")" B/key '<= 17'
		sql --command='DROP TABLE stored_tenfold'
	done
	sql --command='DROP VIEW tenfold, eightfold'
}
