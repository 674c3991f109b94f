# shellcheck shell=bash disable=SC2154 # variables come from harness.sh
# The main job with keys that are not numbers.

# race_keys LABEL KEY ABSENT_KEY SIZED_TARGET SELF_SIZED_TARGET, where KEY is an expression in id.
race_keys() {
	local type

	sql >/dev/null <<-END
		CREATE TABLE typed_rows AS SELECT $2 AS id FROM all_rows;
		CREATE TABLE typed_keys AS SELECT $2 AS id FROM some_keys;
		VACUUM (FREEZE, ANALYZE) typed_rows;
		SELECT pg_prewarm('typed_rows');
	END
	contender 'id=' "SELECT count(*) FROM typed_rows WHERE id = '$3'"
	contender count 'SELECT count(id) FROM typed_rows'
	for type in $TYPES; do
		store_filter "typed_$type" "$type" typed_keys
		contender "$type-scan" \
			"SELECT count(*) FROM typed_rows WHERE ${type}_contains((SELECT filter FROM typed_$type), id)"
		contender "$type-build" "SELECT pg_column_size(${type}_agg(id, $rows)) FROM typed_rows"
		contender "$type-self-sized" "SELECT pg_column_size(${type}_agg(id)) FROM typed_rows"
	done
	race
	sql --command='DROP TABLE typed_rows, typed_keys'

	heading "$1 keys: $(grouped "$rows") rows, scanned against $(grouped "$keys") keys"
	for type in $TYPES; do
		compare "$type: scan" "$type-scan" 'id='
		compare "$type: build, capacity given" "$type-build" count "$(bloom_only "$type" "<= $4")"
		compare "$type: build, self-sized" "$type-self-sized" count "$(bloom_only "$type" "<= $5")"
	done
}

bench_keys_once() {
	race_keys uuid 'md5(id::text)::uuid' 00000000-0000-0000-0000-000000000000 0.65 0.9
	race_keys URL "'https://example.com/item/' || id" 'https://example.com/item/0000000000000000000' 0.9 1.15
}
