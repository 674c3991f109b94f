# An old snapshot on a standby must not be told "absent", whatever the primary does to the rows.

use strict;
use warnings FATAL => 'all';

use FilterTest;
use PostgreSQL::Test::Utils;
use Test::More;

# Vacuuming would cancel the standby's snapshot, and so hide the case.
my $primary = start_primary('primary', 'autovacuum = off', 'wal_level = logical');

# So would pruning the catalogs. A logical slot holds that back, and leaves other tables alone.
sql($primary, q{SELECT pg_create_logical_replication_slot('catalogs', 'pgoutput')});
my $standby = start_standby('standby', $primary);

# The primary builds a new file without the row versions that only a standby still sees.
foreach my $command ('REINDEX TABLE known', 'VACUUM FULL known')
{
	sql($primary, q{
		DROP TABLE IF EXISTS known;
		SELECT bf_reserve('known', 1000), bloom_add('known', 1);
	});
	$primary->wait_for_catchup($standby);

	my $finish_reading = open_session($standby, 'BEGIN ISOLATION LEVEL REPEATABLE READ');

	# This stands for an add whose update is not HOT.  The header stays as it was.
	sql($primary, q{
		DELETE FROM known WHERE bloom_row >= 0;
		SELECT bloom_add('known', 1);
	});
	sql($primary, $command);
	$primary->wait_for_catchup($standby);

	is($finish_reading->(q{SELECT bloom_contains('known', 1), ready FROM bloom_info('known')}),
		"t|f\n", "after $command, an older snapshot is told maybe");
	sql_is($standby, q{SELECT bloom_contains_each('known', '{1,2}'::int[])},
		'{t,f}', "after $command, a newer one gets answers");
}

# A list's rows come and go, and each snapshot must find those that cover every hash for it.
sql($primary, q{
	SELECT bloom_reserve('list', removable => true);
	CREATE VIEW batch AS SELECT array_agg(key) AS keys FROM generate_series(1, 5000) key;
	SELECT bloom_add('list', 1);
});
$standby->append_conf('postgresql.conf', 'hot_standby_feedback = on');
$standby->restart;
$primary->poll_query_until('postgres', 'SELECT backend_xmin IS NOT NULL FROM pg_stat_replication')
  or die 'the standby gave no feedback';

my $look = q{SELECT cardinality(array_positions(bloom_contains_each('list', keys), true)) FROM batch};
my @readers;
foreach my $call ('bloom_add_all', 'bloom_remove_all')
{
	catch_up($primary, $standby);
	push @readers, open_session($standby, "BEGIN ISOLATION LEVEL REPEATABLE READ; $look");
	sql($primary, "SELECT $call('list', keys) IS NULL FROM batch; VACUUM list");
}
catch_up($primary, $standby);
is($readers[0]->($look), "1\n", 'a snapshot from before rows were split keeps its answers');
is($readers[1]->($look), "5000\n", 'so does one from before they were joined');
sql_is($standby, $look, '1', 'a new one has the key that is left');

done_testing();
