# What a named filter costs in WAL and in space.

use strict;
use warnings FATAL => 'all';

use FilterTest;
use Test::More;

my $node = start_primary(
	'primary',
	'full_page_writes = off',
	'wal_log_hints = off',
	'autovacuum_naptime = 1s',
	'autovacuum_vacuum_threshold = 0',
	'autovacuum_vacuum_scale_factor = 0');

# Each add is a transaction, so its commit record counts too.
sub wal_per_add
{
	my ($filter) = @_;
	my $start = $node->lsn('insert');

	run_clients($node, 1, 2000, "$filter: adds succeed",
		"SELECT bloom_add('$filter', (random() * 1e15)::bigint)");
	return sql($node, "SELECT (pg_current_wal_insert_lsn() - '$start') / 2000");
}

sql($node, q{
	SELECT cbf_reserve('vast', 2e9), cbf_reserve('loaded', 50000);
	SELECT bloom_add_all('loaded', ARRAY(SELECT generate_series(1, 48000)));
});
cmp_ok(sql($node, q{SELECT pg_total_relation_size('vast')}),
	'<', 100_000, 'reserving takes next to no space');
cmp_ok(wal_per_add('vast'), '<', 1000, 'an add that inserts a row writes under 1 KB of WAL');
cmp_ok(wal_per_add('loaded'), '<', 1000, 'an add that updates a row writes under 1 KB of WAL');

# A round rewrites each row about twice, so without reuse it would add twice the first size.
my $vacuums = q{pg_stat_get_autovacuum_count('loaded'::regclass)};
my @sizes;
for my $round (1 .. 6)
{
	my $before = sql($node, "SELECT $vacuums");

	run_clients($node, 2, 1000, "round $round of adds and removals succeeds", q{
		\set key random(100000, 1000000000)
		SELECT bloom_add('loaded', :key);
		SELECT bloom_remove('loaded', :key);
	});
	$node->poll_query_until('postgres', "SELECT $vacuums > $before")
	  or die 'autovacuum did not visit the filter';
	push @sizes, sql($node, q{SELECT pg_total_relation_size('loaded')});
}
note "sizes: @sizes";
cmp_ok($sizes[-1], '<', 1.5 * $sizes[2], 'the size levels off');

done_testing();
