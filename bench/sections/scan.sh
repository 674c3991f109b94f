# shellcheck shell=bash disable=SC2154 # variables come from harness.sh
# Many keys against one stored filter, by every route that a filter can take to the call.

bench_scan() {
	local type=$1 count='SELECT count(*) FROM all_rows' limit
	local small="$count WHERE ${type}_contains((SELECT filter FROM stored), id)"
	local large="$count WHERE ${type}_contains((SELECT filter FROM stored_large), id)"
	local row_by_row='bloomfilter.enable_bloomscan = off'

	limit=$(bloom_only "$type" '<= 1.25')
	store_filter stored "$type" some_keys
	store_filter stored_large "$type" all_rows

	contender floor "$count WHERE id = 0"
	contender subquery "$small"
	contender join "$count, stored WHERE ${type}_contains(filter, id)"
	contender cte "WITH known AS MATERIALIZED (SELECT filter FROM stored)
	               $count, known WHERE ${type}_contains(filter, id)"
	contender parameter "EXECUTE scan(:'filter')"
	contender sending "EXECUTE receive(:'filter')"
	contender variable 'SELECT pg_temp.scan()'
	contender exact "$count WHERE id IN (SELECT id FROM some_keys)" 'enable_mergejoin = off'
	contender large "$large"
	contender rows "$small" "$row_by_row"
	contender large-rows "$large" "$row_by_row"
	contender parallel-floor "$count WHERE id = 0" "$default_settings"
	contender parallel "$small" "$default_settings"
	if [[ $type == cf ]]; then
		store_filter stored_plain bf some_keys
		contender bf "$count WHERE bf_contains((SELECT filter FROM stored_plain), id)"
	fi
	race "
		SELECT filter FROM stored \\gset
		PREPARE scan($type) AS $count WHERE ${type}_contains(\$1, id);
		PREPARE receive($type) AS SELECT \$1 IS NULL;
		CREATE FUNCTION pg_temp.scan() RETURNS bigint LANGUAGE plpgsql AS '
			DECLARE
				known $type := (SELECT filter FROM stored);
			BEGIN
				RETURN ($count WHERE ${type}_contains(known, id));
			END';"

	heading "$type: scan of $(grouped "$rows") rows against a stored filter of" \
		"$(grouped "$keys") of them"
	report 'floor: count(*) WHERE id = 0' "$(median floor)" ms
	compare 'scalar subquery' subquery floor "$(bloom_only "$type" '<= 0.6')"
	[[ $type != cf ]] || compare '  beside bf' subquery bf '<= 1.5'
	compare 'join' join floor "$limit"
	compare 'CTE' cte floor "$limit"
	report_ratio 'bound parameter, once it has arrived' \
		"$(calc "$(median parameter) - $(median sending)")" ms floor "$(median floor)" "$limit"
	report '  sending it as text' "$(median sending)" ms
	compare 'PL/pgSQL variable' variable floor "$limit"
	compare 'exact hash semi-join' exact subquery "$(bloom_only "$type" '>= 5')"
	compare 'without BloomScan' rows floor
	compare 'at default settings' parallel subquery
	compare '  beside the floor at those' parallel parallel-floor
	compare "filter of all $(grouped "$rows") keys" large floor "$(bloom_only "$type" '<= 3')"
	compare '  without BloomScan' large-rows floor

	scan_in_arrays "$type"
}

# The arrays are made beforehand, and the time includes reading them.
scan_in_arrays() {
	local type=$1 small large

	sql >/dev/null <<-END
		CREATE TEMP TABLE numbered AS SELECT id, row_number() OVER () AS n FROM all_rows;
		CREATE TABLE batches (ids bigint[]);
		ALTER TABLE batches ALTER ids SET STORAGE EXTERNAL;
		INSERT INTO batches SELECT array_agg(id) FROM numbered GROUP BY n / 10000;
		VACUUM (FREEZE, ANALYZE) batches;
	END
	contender small "SELECT count(${type}_contains_each((SELECT filter FROM stored), ids)) FROM batches"
	contender large "SELECT count(${type}_contains_each((SELECT filter FROM stored_large), ids)) FROM batches"
	race
	sql --command='DROP TABLE batches'

	small=$(calc "1e6 * $(median small) / $rows")
	large=$(calc "1e6 * $(median large) / $rows")
	report 'in arrays of 10,000' "$small" ns/key
	report "  more, with $(grouped "$rows") keys" "$(calc "$large - $small")" ns/key \
		"$(bloom_only "$type" '<= 20')"
}
