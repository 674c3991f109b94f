# shellcheck shell=bash disable=SC2154 # variables come from scripts/lib
# Dump and restore of the largest values. It needs about 6 GB of memory and 4 GB of disk.

need_largest() {
	need_postgres
}

# Native tables come in steps of a few MiB. Guava's come in words, and so reach the limit itself.
make_largest_values() {
	sql --dbname=largest <<-'SQL'
		CREATE EXTENSION bloomfilter;
		CREATE VIEW keys AS SELECT ARRAY(SELECT generate_series(1, 100000)) AS keys;

		CREATE FUNCTION largest_shape(call text) RETURNS text LANGUAGE plpgsql AS $$
		DECLARE
		  capacity bigint := 0;
		BEGIN
		  FOR place IN REVERSE 32 .. 0 LOOP
		    BEGIN
		      EXECUTE 'SELECT ' || format(call, capacity + (1::bigint << place));
		      capacity := capacity + (1::bigint << place);
		    EXCEPTION WHEN program_limit_exceeded THEN NULL;
		    END;
		  END LOOP;
		  RETURN format(call, capacity);
		END $$;

		SELECT format('CREATE UNLOGGED TABLE largest_%1$s AS SELECT %1$s_add_all(%2$s, keys) AS f FROM keys',
		              type, largest_shape(call))
		FROM (VALUES ('cbf', 'cbf_empty(%s)'), ('cf', 'cf_empty(%s)'),
		             ('bf', $$bf_empty(%s, format => 'guava', key_encoding => 'int64le')$$)) AS calls(type, call)
		\gexec
	SQL
}

# describe_largest DATABASE TYPE: prints "bytes|checksum|has every key".
describe_largest() {
	sql --dbname="$1" --command="
		SELECT length(bytes), right(substr(bytes, length(bytes) - 7)::text, 16), $2_contains_all(f, keys)
		FROM (SELECT f, f::bytea AS bytes FROM largest_$2 OFFSET 0) AS value, keys"
}

restore_plain() {
	pg_dump largest | sql --dbname=restored >/dev/null
}

restore_custom() {
	pg_dump --format=custom --compress=0 largest | pg_restore --exit-on-error --dbname=restored
}

check_largest() {
	local limit=$((500 * 1024 * 1024)) type way bytes
	local -A original slack=([bf]=8 [cbf]=$((limit / 32)) [cf]=$((limit / 32)))

	createdb largest && make_largest_values || return
	for type in cbf bf cf; do
		original[$type]=$(describe_largest largest "$type") || return
		bytes=${original[$type]%%|*}
		verdict "the $type is at the limit, with $bytes bytes" \
			test $((bytes <= limit && limit - bytes < ${slack[$type]})) = 1
	done
	for way in plain custom; do
		createdb restored || return
		verdict "$way: dumps and restores" "restore_$way"
		for type in cbf bf cf; do
			verdict "$way: the $type has the same bytes, and every key" \
				test "$(describe_largest restored "$type")" = "${original[$type]%|*}|t"
		done
		dropdb restored || return
	done
	dropdb largest
}

suite_largest() {
	use_server
	run_tests check_largest
}
