# Writers, rebuilds and readers all at once, with more readers on a standby.

use strict;
use warnings FATAL => 'all';

use FilterTest;
use IPC::Run;
use PostgreSQL::Test::Utils;
use Test::More;

my $primary = start_primary('primary', 'autovacuum = off', 'hot_standby_feedback = on',
	'max_standby_streaming_delay = -1');

# At this error rate, chance will not hide a lost key.
sql($primary, q{
	CREATE TABLE items (slot int, key bigserial, note int DEFAULT 0) WITH (fillfactor = 70);
	CREATE INDEX known ON items USING bloomfilter (key) WITH (error_rate = 1e-6);
	INSERT INTO items SELECT n % 200 FROM generate_series(1, 2000) n;
	CREATE TABLE rebuilds (forgot boolean);
	CREATE FUNCTION check_keys() RETURNS void STABLE LANGUAGE plpgsql AS $$
	BEGIN
		ASSERT (SELECT bool_and(bloom_contains('known', key)) FROM items), 'a key is missing';
		IF (SELECT ready FROM bloom_info('known')) AND NOT pg_is_in_recovery() THEN
			ASSERT bloom_verify('known') = 0, 'bloom_verify misses a key';
		END IF;
	END $$;
});
my $standby = start_standby('standby', $primary);

my $reader = q{
	BEGIN ISOLATION LEVEL REPEATABLE READ;
	SELECT check_keys();
	SELECT check_keys();
	COMMIT;
};

# Each writer keeps to one slot at a time, so that writers can't deadlock on rows.
my @writers = map { "\\set slot random(0, 199)\nBEGIN;\nSELECT pg_advisory_xact_lock(:slot);\n$_;\nCOMMIT;" } (
	'INSERT INTO items SELECT :slot FROM generate_series(1, 10)',
	'UPDATE items SET note = note + 1 WHERE slot = :slot',
	'UPDATE items SET key = DEFAULT WHERE slot = :slot',
	'DELETE FROM items WHERE slot = :slot AND key % 2 = 0');

# Rolled-back rows make the index grow, and give VACUUM enough to forget.
my $vacuum = q{
	SELECT pg_advisory_lock(-1);
	BEGIN;
	INSERT INTO items SELECT -1, -n FROM generate_series(1, 4000) n;
	ROLLBACK;
	VACUUM (TRUNCATE false) items;
	INSERT INTO rebuilds SELECT NOT bloom_contains('known', -1);
	SELECT pg_advisory_unlock(-1);
};

# The standby's reader goes on until the last row of "rebuilds" tells it to stop.
my $script = PostgreSQL::Test::Utils::tempdir() . '/standby.sql';
append_to_file($script, q{
	DO $$ BEGIN
		WHILE NOT EXISTS (SELECT FROM rebuilds WHERE forgot IS NULL) LOOP
			PERFORM check_keys();
			COMMIT;
		END LOOP;
	END $$;
});
my $errors = '';
my $standby_reader = IPC::Run::start([ 'psql', '-Xq', "--file=$script", $standby->connstr('postgres') ],
	'2>', \$errors, IPC::Run::timeout($PostgreSQL::Test::Utils::timeout_default));

run_clients($primary, 6, 150, 'no reader on the primary misses a key',
	@writers, @writers, $reader, $vacuum);
sql_is($primary, 'SELECT count(*) > 20 FROM rebuilds WHERE forgot', 't', 'VACUUM rebuilt many times');

sql($primary, 'INSERT INTO rebuilds VALUES (NULL)');
$standby_reader->finish;
is($errors, '', 'no reader on the standby misses a key');

sql_is($primary, q{SELECT bloom_verify('known')}, 0, 'the primary ends with every key');
sql_is($standby, q{SELECT bloom_verify('known')}, 0, 'so does the standby');
sql_is($primary, q{SELECT pg_relation_size('known') < 1024 * 1024}, 't', 'rebuilds reuse pages');

done_testing();
