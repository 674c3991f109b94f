# Every answer agrees with the table, on a primary and a standby that run as users run them.

use strict;
use warnings FATAL => 'all';

use FilterTest;
use IPC::Run;
use PostgreSQL::Test::Utils;
use Test::More;

# The test framework's settings are undone, and autovacuum only comes by more often.
my $primary = start_primary('primary', 'shared_buffers = 128MB', 'max_connections = 100',
	'wal_log_hints = off', 'autovacuum_naptime = 1', 'hot_standby_feedback = on',
	'max_standby_streaming_delay = -1');

sql($primary, q{
	CREATE FUNCTION shout(word text) RETURNS text IMMUTABLE LANGUAGE plpgsql
		AS 'BEGIN RETURN upper(word); END';
	CREATE TABLE items (id bigserial, slot int, email text, cancelled bool DEFAULT false, note int)
		PARTITION BY HASH (slot);
	CREATE TABLE items_0 PARTITION OF items FOR VALUES WITH (MODULUS 2, REMAINDER 0);
	CREATE TABLE items_1 PARTITION OF items FOR VALUES WITH (MODULUS 2, REMAINDER 1);
	CREATE INDEX ON items (slot);
	CREATE INDEX by_id ON items USING bloomfilter (id) WITH (error_rate = 1e-6);
	CREATE INDEX by_email ON items USING bloomfilter (lower(email)) WHERE NOT cancelled;
	CREATE INDEX by_function ON items USING bloomfilter (shout(email));
	SELECT cbf_reserve('named', 100000, key_type => 'bigint');
	SELECT bloom_add('named', 0);
	SELECT bloom_reserve('list', removable => true), bloom_reserve('recent', 100, ttl => interval '1 day');

	CREATE PROCEDURE compare() LANGUAGE plpgsql AS $$
	BEGIN
		ASSERT (SELECT true = ALL (bloom_contains_each('by_id', array_agg(id))
				|| bloom_contains_each('named', array_agg(id))
				|| bloom_contains_each('list', array_agg(id))
				|| bloom_contains_each('recent', array_agg(id))
				|| bloom_contains_each('by_email', array_agg(lower(email)) FILTER (WHERE NOT cancelled))
				|| bloom_contains_each('by_function', array_agg(shout(email))))
			FROM items) IS NOT FALSE;
	END $$;
});
my $standby = start_standby('standby', $primary);

# A slot's lock keeps two writers from removing the same keys.
my $slot = "\\set slot random(1, 100)\nBEGIN;\nSELECT pg_advisory_xact_lock(:slot);\n";
my $insert = q{
	WITH added AS (
		INSERT INTO items (slot, email) SELECT :slot, 'User' || random() FROM generate_series(1, 40)
		RETURNING id)
	SELECT bloom_add_all('named', array_agg(id)), bloom_add_all('list', array_agg(id)),
		bloom_add_all('recent', array_agg(id))
	FROM added;
};
my $delete = q{
	WITH gone AS (DELETE FROM items WHERE slot = :slot RETURNING id)
	SELECT bloom_remove_all('list', array_agg(id)), bloom_remove_all('named', array_agg(id)) FROM gone;
};
my @scripts = (
	"$slot $insert COMMIT;",
	"$slot $insert ROLLBACK;",
	"$slot $delete COMMIT;",
	"$slot SAVEPOINT s; $delete ROLLBACK TO s; $insert $delete $insert COMMIT;",
	"$slot UPDATE items SET note = 1 WHERE slot = :slot; COMMIT;",
	"$slot UPDATE items SET email = email || 'X', cancelled = random() < 0.3 WHERE slot = :slot; COMMIT;",
	'CALL compare();',
	"BEGIN ISOLATION LEVEL REPEATABLE READ;\nCALL compare();\n\\sleep 20 ms\nCALL compare();\nCOMMIT;");

# The standby compares until the primary tells it to stop.
sql($primary, 'CREATE TABLE finished ()');
catch_up($primary, $standby);
my $errors = '';
my $reader = IPC::Run::start(
	[ 'psql', '-Xq', '--set=ON_ERROR_STOP=1', $standby->connstr('postgres'), '--command', q{
		DO $$ BEGIN
			WHILE NOT EXISTS (TABLE finished) LOOP
				COMMIT;
				SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;
				CALL compare();
				PERFORM pg_sleep(0.1);
				CALL compare();
				COMMIT;
			END LOOP;
		END $$} ], '2>', \$errors);

# It goes on until autovacuum has come by several times and has made the index forget a key.
my $vacuums = q{
	SELECT min(autovacuum_count) >= 4
		AND EXISTS (SELECT FROM generate_series(1, 1000) id WHERE NOT bloom_contains('by_id', id))
	FROM pg_stat_user_tables WHERE relname IN ('items_0', 'items_1')
};
for my $round (1 .. 100)
{
	run_clients($primary, 4, 250, "round $round on the primary", @scripts) or last;
	last if sql($primary, $vacuums) eq 't';
}
sql_is($primary, $vacuums, 't', 'autovacuum rebuilt the index meanwhile');
sql_is($primary, q{
	SELECT count(*) FROM generate_series(1, (SELECT last_value FROM items_id_seq)) n LEFT JOIN items ON id = n
	WHERE bloom_count('list', n) <> (id IS NOT NULL)::int
}, '0', 'the list has the keys of the table, and no others');

sql($primary, 'INSERT INTO finished DEFAULT VALUES');
ok($reader->finish, 'every comparison on the standby passed') or diag $errors;
unlike(slurp_file($primary->logfile), qr/ERROR:|could not rebuild/, 'nothing failed in the background');

done_testing();
