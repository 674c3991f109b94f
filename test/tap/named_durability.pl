# Committed keys survive a crash, a dump and restore, and a failover.

use strict;
use warnings FATAL => 'all';

use FilterTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $primary = start_primary('primary', 'max_prepared_transactions = 2');

sql($primary, q{
	SELECT cbf_reserve('counting', 10000), bf_reserve('growing', 100),
		bloom_reserve('list', 100, removable => true), bloom_reserve('late', removable => true),
		bf_reserve('fleeting', 100, unlogged => true),
		bf_reserve('secret', 100, seed => 7, unlogged => true);
	CREATE TABLE keys (key int);
	CREATE PROCEDURE add_range(low int, high int) LANGUAGE sql AS $$
		WITH added AS (INSERT INTO keys SELECT generate_series(low, high) RETURNING key)
		SELECT bloom_add_all('counting', array_agg(key)), bloom_add_all('growing', array_agg(key)),
			bloom_add_all('list', array_agg(key))
		FROM added
	$$;
	CALL add_range(1, 1000);
	SELECT bloom_add('fleeting', 1);
	CREATE TABLE kept AS
		SELECT cbf_agg(key, 1000) AS c, bf_agg(key, 1000) AS b, cf_agg(key, 1000) AS k FROM keys;
});
my $standby = start_standby('standby', $primary);
my $probe_fleeting =
  q{SELECT bloom_contains_each('fleeting', ARRAY[1, 2]), ready FROM bloom_info('fleeting')};

sub contents
{
	my ($node) = @_;

	return sql($node, q{
		SELECT md5(cbf_snapshot('counting')::text), md5(bf_snapshot('growing')::text), md5(kept::text),
			(SELECT md5(string_agg(list::text, '' ORDER BY bloom_row)) FROM list)
		FROM kept
	});
}

sub has_every_key
{
	my ($node, $name) = @_;

	return sql_is($node, q{
		SELECT bool_and(bloom_contains('counting', key) AND bloom_contains('growing', key) AND
			bloom_count('list', key) = 1 AND
			(key > 1000 OR cbf_contains(c, key) AND bf_contains(b, key) AND cf_contains(k, key)))
		FROM keys, kept
	}, 't', $name);
}

# All of this comes after the last checkpoint, and after the standby's base backup.
sql($primary, q{
	CALL add_range(1001, 3000);
	SELECT bloom_clear('growing');
	SELECT bloom_add_all('growing', array_agg(key)) FROM keys;
	DELETE FROM keys WHERE key > 2900 RETURNING bloom_remove('counting', key), bloom_remove('list', key);
});
my $committed = contents($primary);

# Dump and restore
my $dump = PostgreSQL::Test::Utils::tempdir() . '/dump';
my $restored = start_primary('restored');
command_ok([ 'pg_dump', '--format=custom', "--file=$dump", $primary->connstr('postgres') ],
	'pg_dump succeeds');
command_ok([ 'pg_restore', '--jobs=2', '--dbname', $restored->connstr('postgres'), $dump ],
	'pg_restore succeeds');
is(contents($restored), $committed, 'a restore gives the same filters and values');
sql_is($restored, q{SELECT bloom_contains('fleeting', 1)}, 't', 'an unlogged filter is dumped too');
sql($restored, 'CALL add_range(3001, 9000)');
has_every_key($restored, 'restored filters take more keys');
$restored->stop;

# Crash, with the standby behind. It interrupts a commit that has written three filters, and
# waits for a prepared transaction's rows in the last. Switching the WAL file flushes its work.
$standby->stop;
sql($primary, q{BEGIN; SELECT bloom_add('late', 1); PREPARE TRANSACTION 'first'});
my $interrupted = start_blocked($primary,
	q{SELECT bloom_clear('counting'); CALL add_range(3001, 9000); SELECT bloom_add('late', 2)});
sql($primary, 'SELECT pg_switch_wal()');
crash($primary);
$interrupted->finish;
is(contents($primary), $committed, 'a crash leaves exactly what was committed');
has_every_key($primary, 'no key is lost in a crash');
sql_is($primary, $probe_fleeting, '{t,t}|f', 'an unlogged filter answers maybe after a crash');
sql_fails($primary, q{SELECT bloom_add('fleeting', 1)}, qr/not ready/, 'it takes no keys');
sql($primary, q{SELECT bloom_clear('fleeting'), bloom_add('fleeting', 2)});
sql_is($primary, $probe_fleeting, '{f,t}|t', 'it works again once it is cleared');
for my $call (q{contains('secret', 1)}, q{add('secret', 1)}, q{clear('secret')})
{
	sql_fails($primary, "SELECT bloom_$call", qr/lost its header row/,
		"bloom_$call is an error, since the seed is lost");
}

# Two-phase commit. The second add is rolled back, so that only its call can be what waits.
sub second_add
{
	my ($node, $key, $ending) = @_;
	my $second = start_blocked($node, qq{
		BEGIN;
		SELECT setval('was_new', bloom_add('late', $key)::int);
		ROLLBACK});

	sql($node, $ending);
	$second->finish or die 'the second add failed';
	return sql($node, "SELECT last_value, bloom_count('late', $key) FROM was_new");
}

sql($primary, 'CREATE SEQUENCE was_new MINVALUE 0');
sql_is($primary, q{SELECT bloom_contains_each('late', ARRAY[1, 2])}, '{f,f}', 'a prepared add is not seen');
is(second_add($primary, 1, q{COMMIT PREPARED 'first'}), '0|1',
	'after a crash, it still makes a second add wait');
sql($primary, q{BEGIN; SELECT bloom_add('late', 2); PREPARE TRANSACTION 'second'});
sql_is($primary, q{BEGIN; SELECT bloom_add('late', 3); ROLLBACK}, 't', 'a call with another key does not wait');
is(second_add($primary, 2, q{ROLLBACK PREPARED 'second'}), '1|0', 'a key is new again if its add is given up');
sql($primary, q{BEGIN; SAVEPOINT s; SELECT bloom_add('late', 3); RELEASE s; PREPARE TRANSACTION 'third'});

# Standby
sql($primary, 'CALL add_range(3001, 4000)');
$standby->start;
$primary->wait_for_catchup($standby, 'replay', $primary->lsn('flush'));
is(contents($standby), contents($primary), 'a standby has the same filters');
has_every_key($standby, 'a standby answers probes');
sql_fails($standby, q{SELECT bloom_add('growing', 1)}, qr/recovery|read-only/,
	'a standby refuses even an add that would change nothing');
sql_fails($standby, q{SELECT bloom_contains('fleeting', 1)}, qr/unlogged table/,
	'an unlogged filter is an error on a standby');

# Failover
$primary->stop('immediate');
$standby->promote;
is(second_add($standby, 3, q{COMMIT PREPARED 'third'}), '0|1', 'a prepared add keeps its turn in a failover');
sql($standby, 'CALL add_range(4001, 9000)');
has_every_key($standby, 'a promoted standby keeps its keys and takes more');
sql_is($standby, $probe_fleeting, '{t,t}|f', 'an unlogged filter answers maybe after promotion');

done_testing();
