# shellcheck shell=bash disable=SC2154 # variables come from harness.sh
# Many keys against one stored filter, by every route that a filter can take to the call.

bench_scan() {
	local type=$1 count='SELECT count(*) FROM all_rows' limit

	limit=$(bloom_only "$type" '<= 1.6')
	store_filter stored "$type" some_keys
	store_filter stored_large "$type" all_rows

	contender floor "$count WHERE id = 0"
	contender subquery "$count WHERE ${type}_contains((SELECT filter FROM stored), id)"
	contender join "$count, stored WHERE ${type}_contains(filter, id)"
	contender cte "WITH known AS MATERIALIZED (SELECT filter FROM stored)
	               $count, known WHERE ${type}_contains(filter, id)"
	contender parameter "EXECUTE scan(:'filter')"
	contender sending "EXECUTE receive(:'filter')"
	contender variable 'SELECT pg_temp.scan()'
	contender exact "$count WHERE id IN (SELECT id FROM some_keys)" 'enable_mergejoin = off'
	contender large "$count WHERE ${type}_contains((SELECT filter FROM stored_large), id)"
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
	compare 'scalar subquery' subquery floor "$limit"
	[[ $type != cf ]] || compare '  beside bf' subquery bf '<= 1.5'
	compare 'join' join floor "$limit"
	compare 'CTE' cte floor "$limit"
	report_ratio 'bound parameter, once it has arrived' \
		"$(calc "$(median parameter) - $(median sending)")" ms floor "$(median floor)" "$limit"
	report '  sending it as text' "$(median sending)" ms
	compare 'PL/pgSQL variable' variable floor "$limit"
	compare 'exact hash semi-join' exact subquery "$(bloom_only "$type" '>= 5')"
	compare "filter of all $(grouped "$rows") keys" large floor
}
