# Random patterns and documents give the same rows with a skip index as without it, in several
# encodings and collations, under writers and autovacuum, after a crash and on a standby.
# Set SEED to try others.

use strict;
use warnings FATAL => 'all';

use FilterTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $seed = $ENV{SEED} // 1;
note "seed $seed";

my $node = start_primary('primary', 'autovacuum_naptime = 1s', 'jit = off', 'max_parallel_workers_per_gather = 0',
	'max_standby_streaming_delay = -1');
my $has_icu = sql($node, q{SELECT count(*) FROM pg_collation WHERE collname = 'und-x-icu'});
note 'this server has no ICU, so every collation is "C"' if !$has_icu;

# An encoding, a collation, and the characters beside ASCII, in that encoding. Some lower to ASCII,
# or to several characters, or by what follows them; some are not in Unicode.
my @databases = (
	[ 'UTF8', 'und', 'c389 c3a9 c39f cea3 cf83 cf82 ce9f d096 d0b6 e68b92 e7bb9d f09f9880 e284aa c4b0 e2b280 e2b281' ],
	[ 'UTF8', 'tr', '49 69 c4b0 c4b1 cc87 cca3 c59e c59f' ],
	[ 'UTF8', 'lt', '49 4a c38c c38d c4a8 c4ae cc80 cc81 cc87' ],
	[ 'LATIN1', 'lt', 'cc cd ec c9 e9 df ff 1a' ],
	[ 'WIN1254', 'tr', '49 dd fd de fe 81 8d' ],
	[ 'EUC_JP', 'und', 'a4a2 a5a2 a7a1 a7d1 a3c1 a3e1 8eb1 f5a1 8faac4' ],
	[ 'SQL_ASCII', undef, 'c3a9 ff dd 80 e68b92' ]);

my $schema = q{
	CREATE FUNCTION pick(choices anyarray) RETURNS anyelement LANGUAGE sql
	AS 'SELECT choices[1 + floor(random() * cardinality(choices))::int]';
	CREATE FUNCTION word(length int) RETURNS text LANGUAGE sql
	AS 'SELECT coalesce(string_agg(pick(characters), ''''), '''') FROM alphabet, generate_series(1, length)';

	-- One line in a hundred is long enough to be stored elsewhere.
	CREATE FUNCTION line() RETURNS text LANGUAGE sql
	AS 'SELECT word((random() * CASE WHEN random() < 0.01 THEN 5000 ELSE 60 END)::int)';

	CREATE FUNCTION document(depth int) RETURNS jsonb LANGUAGE plpgsql AS $$
	BEGIN
		RETURN CASE floor(random() * CASE WHEN depth = 0 THEN 4 ELSE 12 END)
			WHEN 0 THEN pick('{true,false,"null",0,-0.0}'::jsonb[])
			WHEN 1 THEN to_jsonb(round((random() * 2000 - 1000)::numeric, (random() * 2)::int))
			WHEN 2 THEN to_jsonb(word(2))
			WHEN 3 THEN to_jsonb(word(4))
			WHEN 4 THEN (SELECT coalesce(jsonb_agg(document(depth - 1)), '[]') FROM generate_series(1, (random() * 4)::int))
			WHEN 5 THEN jsonb_build_array(word(2), document(depth - 1))
			ELSE (SELECT coalesce(jsonb_object_agg(word(2), document(depth - 1)), '{}')
				  FROM generate_series(1, (random() * 3)::int)) END;
	END $$;

	-- Something that the document contains, with its numbers written differently.
	CREATE FUNCTION part_of(doc jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
	BEGIN
		RETURN CASE jsonb_typeof(doc)
			WHEN 'object' THEN (SELECT coalesce(jsonb_object_agg(key, part_of(value)), '{}') FROM jsonb_each(doc) WHERE random() < 0.8)
			WHEN 'array' THEN (SELECT coalesce(jsonb_agg(part_of(value) ORDER BY random()), '[]')
							   FROM jsonb_array_elements(doc) WHERE random() < 0.8)
			WHEN 'number' THEN to_jsonb(doc::numeric * 1.0)
			ELSE doc END;
	END $$;

	-- A piece of the line, with some characters escaped, and some given way to wildcards.
	CREATE FUNCTION pattern_in(line text) RETURNS text LANGUAGE sql AS $$
		SELECT concat('%', string_agg(CASE WHEN random() < 0.04 THEN pick('{_,%}'::text[])
										   WHEN c IN ('%', '_', '\') OR random() < 0.1 THEN '\' || c ELSE c END, ''), '%')
		FROM string_to_table(substr(line, (random() * (length(line) - 8))::int, 4 + (random() * 14)::int), NULL) c
	$$;

	CREATE FUNCTION conditions(r items) RETURNS SETOF text LANGUAGE sql AS $$
		SELECT unnest(ARRAY[
			format('body LIKE %L', pattern_in(r.body)),
			format('body ILIKE %L', pattern_in(upper(r.body))),
			format('body ILIKE %L', pattern_in(lower(r.body))),
			format('body ILIKE ANY (%L)', ARRAY[pattern_in(r.body), NULL, word(9)]),
			format('doc @> %L', part_of(r.doc)),
			pick(ARRAY[
				format('body = %L', r.body), format('doc = %L', r.doc),
				format('body LIKE %L AND doc @> %L AND id = %s', pattern_in(r.body), part_of(r.doc), r.id),
				format('doc ? %L', names[1]), format('doc ?| %L', names || word(2)), format('doc ?& %L', names)])])
		FROM (SELECT ARRAY(SELECT name #>> '{}' FROM jsonb_path_query(r.doc, 'lax $ ? (@.type() == "object").keyvalue().key') name
						   UNION ALL SELECT name #>> '{}' FROM jsonb_path_query(r.doc, 'lax $[*] ? (@.type() == "string")') name)) n(names)
	$$;

	CREATE FUNCTION run(condition text, by_index bool, OUT ids bigint[], OUT pages bigint) LANGUAGE plpgsql
	SET enable_seqscan = on SET enable_bitmapscan = on AS $$
	BEGIN
		PERFORM set_config(CASE WHEN by_index THEN 'enable_seqscan' ELSE 'enable_bitmapscan' END, 'off', true);
		pages := pg_stat_get_xact_blocks_fetched('items'::regclass);
		EXECUTE 'SELECT array_agg(id ORDER BY id) FROM items WHERE ' || condition INTO ids;
		pages := pg_stat_get_xact_blocks_fetched('items'::regclass) - pages;
	END $$;

	-- The conditions whose rows differ, and the share that found a row in a quarter of the pages.
	CREATE FUNCTION compare(nrows int, OUT differing text, OUT narrowed float8) LANGUAGE sql AS $$
		SELECT string_agg(encode(textsend(condition), 'escape'), E'\n') FILTER (WHERE ours.ids IS DISTINCT FROM plain.ids),
			   avg((ours.ids IS NOT NULL AND ours.pages < plain.pages / 4)::int)
		FROM (SELECT items FROM items ORDER BY random() LIMIT nrows) sample, conditions(items) condition,
			 run(condition, true) ours, run(condition, false) plain
	$$;
};

sub check
{
	my ($server, $number, $nrows, $when) = @_;
	my ($encoding, $locale) = @{ $databases[$number] };
	my $name = "$encoding, " . ($locale // 'C') . ", $when";
	my ($narrowed, $differing) = split /\|/, $server->safe_psql("db$number", qq{
		BEGIN ISOLATION LEVEL REPEATABLE READ;
		SET client_encoding = $encoding;
		DO 'BEGIN PERFORM setseed(sin($seed + $nrows)); END';
		SELECT narrowed, differing FROM compare($nrows)}), 2;

	is($differing, '', "$name: the same rows");
	cmp_ok($narrowed, '>', 0.3, "$name: many from few pages");
	return;
}

# Each index grows from nothing, and ends with some keys in its inbox.
for my $number (0 .. $#databases)
{
	my ($encoding, $locale, $others) = @{ $databases[$number] };
	my $collation = $has_icu && $locale ? "(provider = icu, locale = '$locale')" : 'FROM "C"';

	sql($node, "CREATE DATABASE db$number ENCODING '$encoding' LOCALE 'C' TEMPLATE template0");
	$node->safe_psql("db$number", qq{
		CREATE EXTENSION bloomfilter;
		CREATE COLLATION own $collation;
		CREATE TABLE alphabet AS
		SELECT string_to_array('abcdeiksABCDEIKS0123 %_\\', NULL) || array_agg(convert_from(decode(bytes, 'hex'), '$encoding')) AS characters
		FROM string_to_table('$others', ' ') bytes;
		CREATE TABLE items (id bigserial, body text COLLATE own, doc jsonb, ballast char(150) DEFAULT '')
		WITH (fillfactor = 10, autovacuum_enabled = off);
		CREATE INDEX searched ON items USING bloomskip (id, body text_pattern_ops, doc) WITH (max_stale = 0.02);
		$schema
		SELECT setseed(sin($seed));
		INSERT INTO items (body, doc) SELECT line(), document(3) FROM generate_series(1, 800);
	});
	check($node, $number, 25, 'grown');
}

# Each writer looks for its own rows at once, while others drain the inbox and VACUUM rebuilds.
my $standby = start_standby('standby', $node);
my $find = q{
	BEGIN;
	INSERT INTO items (body, doc) SELECT line() || md5(random()::text), document(2) FROM generate_series(1, 3);
	SET LOCAL enable_seqscan = off;
	SELECT 1 / bool_and(EXISTS (SELECT FROM items WHERE id = own.id AND body LIKE '%' || right(own.body, 30)
									AND doc @> own.doc OFFSET 0))::int
	FROM items own WHERE id = currval('items_id_seq');
	COMMIT;};
{
	local $ENV{PGDATABASE} = 'db0';

	$node->safe_psql('db0', 'ALTER TABLE items SET (autovacuum_enabled = on, autovacuum_vacuum_scale_factor = 0)');
	run_clients($node, 4, 100, 'concurrent work loses no row', ($find) x 4,
		q{INSERT INTO items (body) SELECT string_agg(md5(random()::text), ' ') FROM generate_series(1, 300);},
		q{DELETE FROM items WHERE ctid = ANY (ARRAY(SELECT ctid FROM items WHERE random() < 0.01 OR pg_column_size(body) > 9000 FOR UPDATE SKIP LOCKED));},
		q{UPDATE items SET body = line() WHERE ctid = ANY (ARRAY(SELECT ctid FROM items WHERE random() < 0.005 FOR UPDATE SKIP LOCKED));},
		'VACUUM (SKIP_LOCKED, TRUNCATE false) items;');
}
$node->safe_psql('db0', q{
	ALTER TABLE items SET (autovacuum_enabled = off);
	INSERT INTO items (body, doc) SELECT line(), document(3) FROM generate_series(1, 200)});

crash($node);
catch_up($node, $standby);
for ([ $node, 'after a crash' ], [ $standby, 'on a standby' ])
{
	my ($server, $when) = @$_;

	check($server, 0, 20, $when);
	is($server->safe_psql('db0', q{SELECT bloom_verify('searched')}), 0, "no key is missing $when");
}

$node->safe_psql('db1', 'REINDEX INDEX CONCURRENTLY searched');
check($node, 1, 20, 'built');

done_testing();
