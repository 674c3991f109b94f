# The job in docs/shards.md, run from the page's own SQL on a coordinator and two shards.

use strict;
use warnings FATAL => 'all';

use FilterTest;
use FindBin;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

my ($shard_setup, $coordinator_setup, $merge, $join) =
  slurp_file("$FindBin::RealBin/../../docs/shards.md") =~ /^```sql\n(.*?)^```$/msg;
my $exact_join = $join =~ s/ AND bf_contains.*/;/r;

# Any local user can reach a TCP port, so the shards ask for a password.
open my $random, '<:raw', '/dev/urandom' or die "could not open /dev/urandom: $!";
read $random, my $bytes, 16 or die "could not read /dev/urandom: $!";
my $password = unpack 'H*', $bytes;

sub start_shard
{
	my ($name) = @_;
	my $node = PostgreSQL::Test::Cluster->new($name);
	my $port = $node->port;

	$node->init(extra => ['--auth-host=scram-sha-256']);
	$node->append_conf('postgresql.conf', "listen_addresses = '127.0.0.1'\nlog_statement = none");
	$node->start;
	sql($node, "ALTER ROLE CURRENT_USER PASSWORD '$password'; $shard_setup");
	$coordinator_setup =~ s/host '$name\.example'/host '127.0.0.1', port '$port'/
	  or die "the page has no server $name";
	return $node;
}

my @shards = map { start_shard("shard$_") } 0, 1;
my $coordinator = start_primary('coordinator');

sql($coordinator, 'DROP EXTENSION bloomfilter;' . $coordinator_setup =~ s/'secret'/'$password'/gr);

# 500 of the orders are refunded, and they have 1000 of the events.
sql($coordinator, q{
	ALTER SERVER shard0 OPTIONS (batch_size '1000');
	ALTER SERVER shard1 OPTIONS (batch_size '1000');
	INSERT INTO orders SELECT n, n % 20 = 0 FROM generate_series(1, 10000) n;
	INSERT INTO events SELECT n, n % 10000 + 1 FROM generate_series(1, 20000) n;
});

# How many of the query's foreign scans send this to their shard.
sub times_sent
{
	my ($query, $call) = @_;

	return scalar grep { /Remote SQL: .*\Q$call/ }
	  split /\n/, sql($coordinator, "EXPLAIN (VERBOSE) $query");
}

sub rows_moved
{
	my ($query, $table) = @_;
	my $plan = sql($coordinator, "EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF) $query");
	my $moved = 0;

	$moved += $1 * $2 while $plan =~ /Foreign Scan on $table\d .*rows=([\d.]+) loops=(\d+)/g;
	$moved += $1 while $plan =~ /Rows Removed by Filter: (\d+)/g;
	return $moved;
}

sub sorted_rows
{
	my ($query) = @_;

	return join ' ', sort split /\n/, sql($coordinator, $query);
}

my $expected = join ' ', sort grep { $_ % 20 == 19 } 1 .. 20000;

sub test_job
{
	my ($keys, $type) = @_;
	my $name = "$type of $keys";
	my $build = 'SELECT ids FROM refunds';
	my %probes = (
		"${type}_contains" => "${type}_contains(($build), events.order_id)",
		'@>' => "($build) @> events.order_id",
		'<@' => "events.order_id <@ ($build)");

	sql($coordinator, $merge =~ s/\bbf_/${type}_/gr);
	is(times_sent($build, "${type}_agg("), 2, "$name: each shard builds its filter");
	sql_is($coordinator, "SELECT ($build) = ${type}_agg(id, 1000) FROM orders WHERE refunded",
		't', "$name: merged, they equal a filter built in one place");

	for my $call (sort keys %probes)
	{
		my $query = $join =~ s/bf_contains.*;/$probes{$call}/r;
		my $moved = rows_moved($query, 'events');

		is(times_sent($query, "public.$call"), 2, "$name: $call runs on each shard");
		ok($moved >= 1000 && $moved < 1400, "$name: $call moves only candidates ($moved)");
		ok(sorted_rows($query) eq $expected, "$name: $call gives the exact join's rows");
	}
	sql($coordinator, 'DROP VIEW refunds');
	return;
}

sub test_types
{
	my ($keys) = @_;

	ok(sorted_rows($exact_join) eq $expected, "$keys: the exact join finds the refunds' events");
	is(rows_moved($exact_join, 'events'), 20000, "$keys: the exact join moves every event");
	test_job($keys, $_) for qw(cbf bf cf);
	return;
}

test_types('integers');

# The page's table of what stays on the coordinator.
sql($coordinator, qq{
	$merge
	SELECT bf_reserve('named', 1000);
	SELECT bloom_add('named', id) FROM orders WHERE refunded;
	CREATE FOREIGN TABLE filters (ids bf) SERVER shard0;
});
my $events = 'SELECT id FROM events';
my $filter = '(SELECT ids FROM refunds)';
for (
	[ 0, 'an aggregate of all partitions', 'bf_agg', 'SELECT bf_agg(id, 1000) FROM orders' ],
	[ 0, 'a joined filter', 'contains', "$events, refunds WHERE bf_contains(ids, order_id)" ],
	[ 0, 'a named filter', 'contains', "$events WHERE bloom_contains('named', order_id)" ],
	[ 2, 'its snapshot', '@>', "$events WHERE (SELECT bf_snapshot('named')) @> order_id" ],
	[ 0, 'a row key', '@>', "$events WHERE $filter @> (id, order_id)" ],
	[ 0, 'a key cast to text', '@>', "$events WHERE $filter @> order_id::text" ],
	[ 0, 'a quoted key', 'contains', "SELECT FROM filters WHERE bf_contains(ids, '42')" ],
	[ 1, 'a typed key', 'contains', "SELECT FROM filters WHERE bf_contains(ids, '42'::bigint)" ])
{
	my ($shards, $name, $call, $query) = @$_;

	is(times_sent($query, $call), $shards, "$name is sent to $shards of the shards");
}

sql($coordinator, 'ALTER SERVER shard0 OPTIONS (DROP extensions)');
is(times_sent($join, 'bf_contains'), 1, 'a server without the option is sent no filter');
ok(sorted_rows($join) eq $expected, 'the rows are right without it');
sql($coordinator, q{ALTER SERVER shard0 OPTIONS (extensions 'bloomfilter'); DROP VIEW refunds});

# Again with text keys.  A partition key can't change its type, so it moves out of the way.
sql($_, q{
	ALTER TABLE orders RENAME id TO number;
	ALTER TABLE orders ADD id text GENERATED ALWAYS AS ('order ' || number::text) STORED;
	ALTER TABLE events ALTER order_id TYPE text USING 'order ' || order_id;
}) for @shards;
sql($coordinator, q{
	ALTER TABLE orders RENAME id TO number;
	ALTER TABLE orders ADD id text;
	ALTER TABLE events ALTER order_id TYPE text;
});
test_types('text');

sql($coordinator, $merge);
is(times_sent(qq{$events WHERE $filter @> (order_id COLLATE "C")}, '@>'),
	0, 'a key with a collation is sent to no shard');

done_testing();
