# shellcheck shell=bash disable=SC2154 # variables come from harness.sh
# Peak private memory of a backend that runs an aggregate; see peak_bytes in setup.sql.
# It hardly varies, so each figure is from one run.

bench_memory() {
	local type=$1 groups query size bytes

	heading "$type: peak memory of aggregates"
	if [[ ! -r /proc/self/status ]]; then
		echo '  skipped, as it needs /proc'
		return
	fi

	query="SELECT pg_column_size(${type}_agg(id, $rows)) FROM all_rows"
	size=$(sql --command="$query")
	bytes=$(peak "$query")
	report "filter of $(grouped "$rows") keys" "$(megabytes "$size")" MB
	report_ratio 'building it, capacity given' "$(megabytes "$bytes")" MB \
		filter "$(megabytes "$size")" "$(bloom_only "$type" '<= 1.25')"

	bytes=$(peak "SELECT pg_column_size(${type}_agg(id)) FROM all_rows")
	report 'self-sized, no key repeated' "$(calc "$bytes / $rows")" B/key "$(bloom_only "$type" '<= 17')"

	bytes=$(peak "SELECT pg_column_size(${type}_agg(random_key(n % $keys))) FROM numbers(1, $rows)")
	report "self-sized, $(grouped "$keys") keys 10 times" "$(calc "$bytes / $keys")" B/key "$(bloom_only "$type" '<= 17')"

	groups=$(scaled 100000)
	bytes=$(peak "SELECT sum(pg_column_size(filter))
	              FROM (SELECT ${type}_agg(n, 1e6) AS filter FROM numbers(1, $groups) GROUP BY n) g")
	report "$(grouped "$groups") one-row groups, capacity 1M" "$(megabytes "$bytes")" MB '< 200'

	bytes=$(peak "SELECT sum(pg_column_size(filter))
	              FROM (SELECT ${type}_agg(n, 1e6) AS filter FROM numbers(1, 1500000) GROUP BY n % 150) g")
	report '150 groups of 10,000, capacity 1M' "$(megabytes "$bytes")" MB '<= 120'
}
