# Random joins give the same rows with join filters as without, and read no more
# buffers, under random settings, on a primary and on its standby.  Set SEED and
# QUERIES to try others.

use strict;
use warnings FATAL => 'all';

use FilterTest;
use List::Util qw(sum0);
use Test::More;

my $seed = $ENV{SEED} // 1;
my $queries = $ENV{QUERIES} // 240;
srand $seed;
note "seed $seed";

# A nondeterministic collation needs UTF-8.
local $ENV{LC_ALL} = 'C.UTF-8';

my $node = start_primary(
	'primary', q{session_preload_libraries = 'bloomfilter'},
	'autovacuum_naptime = 1s', 'parallel_setup_cost = 0',
	'parallel_tuple_cost = 0', 'min_parallel_table_scan_size = 0',
	'max_standby_streaming_delay = -1');

my $has_icu = sql($node, q{SELECT count(*) FROM pg_collation WHERE collname = 'und-x-icu'});
my $anycase = $has_icu ? q{(provider = icu, locale = 'und-u-ks-level2', deterministic = false)} : 'FROM "C"';
diag 'This server has no ICU, so no join uses a nondeterministic collation.' if !$has_icu;

# Each column is NULL in other rows, and a few of the long keys are stored out of line.
sub rows
{
	my ($count, $range) = @_;
	my $key = "(abs(hashint4(n + $count)) % $range)";

	return qq{
		SELECT n AS id, nullif($key - 500, n % 50)::int2 AS i2, nullif($key - 500, n % 60) AS i4,
			nullif($key - 500, n % 70) + n % 4 / 3 * 4294967296 AS i8,
			md5(nullif($key, n % 80)::text)::uuid AS u,
			(CASE WHEN n % 3 = 0 THEN 'K' ELSE 'k' END || nullif($key, n % 90)) COLLATE "C" AS t,
			('k' || $key || repeat(' ', n % 2))::varchar AS v, ('k' || $key)::char(8) AS c,
			CASE WHEN $key % 200 = 0 THEN repeat(md5(${key}::text), 9000) ELSE ${key}::text END AS long,
			${key}::numeric AS num, date '2000-01-01' + $key AS d, n % 7 AS small
		FROM generate_series(1, $count) n};
}

sql($node, qq{
	CREATE TABLE plain AS ${\ rows(12_000, 6000)};
	CREATE TABLE few AS ${\ rows(150, 3000)};
	CREATE TABLE many AS ${\ rows(5000, 30_000)};
	CREATE INDEX ON few (i4);

	-- One partition has its columns in other places, and most of its rows lack the last.
	CREATE TABLE parted (LIKE plain) PARTITION BY HASH (i4);
	CREATE TABLE part0 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 0);
	CREATE TABLE part1 (gone text, LIKE plain);
	ALTER TABLE part1 DROP gone, DROP small;
	INSERT INTO part1 SELECT id, i2, i4, i8, u, t, v, c, long, num, d FROM plain
	WHERE satisfies_hash_partition('parted'::regclass, 2, 1, i4);
	ALTER TABLE part1 ADD small int DEFAULT 3;
	ALTER TABLE parted ATTACH PARTITION part1 FOR VALUES WITH (MODULUS 2, REMAINDER 1);
	INSERT INTO parted SELECT * FROM plain WHERE id % 2 = 0;

	CREATE COLLATION anycase $anycase;
	CREATE ROLE reader;
	CREATE TABLE secured AS TABLE plain;
	ALTER TABLE secured ENABLE ROW LEVEL SECURITY;
	CREATE POLICY mine ON secured USING (small IN (SELECT small FROM few WHERE id < 4));
	CREATE VIEW barrier WITH (security_barrier) AS SELECT * FROM plain WHERE small < 4;
	GRANT ALL ON ALL TABLES IN SCHEMA public TO reader;
	DELETE FROM plain WHERE id % 11 = 0;
	ANALYZE;
});

sub pick
{
	my @choices = @_;

	return $choices[ rand @choices ];
}

sub equality
{
	my ($left, $right) = @_;
	my @integers = qw(i2 i4 i8);

	return pick(
		("$left.${\ pick(@integers)} = $right.${\ pick(@integers)}") x 5,
		"$left.i4 = $right.i4 + 1",
		"$left.i4 + 1 = $right.i8",
		"$left.u = $right.u",
		"$left.d = $right.d",
		"$left.long = $right.long",
		"$left.num = $right.${\ pick(qw(num i4))}",
		("$left.${\ pick(qw(t v c))} = $right.${\ pick(qw(t v c))}") x 3,
		"$left.t = $right.t COLLATE ${\ pick('anycase', 'ucs_basic')}");
}

sub condition
{
	my ($left, $right) = @_;

	return equality($left, $right)
		. pick(('') x 4,
			" AND $left.small = $right.small",
			" AND $left.id > $right.id",
			' AND ' . equality($left, $right));
}

sub facts
{
	return pick(
		qw(plain plain plain parted parted secured barrier),
		'(SELECT * FROM plain WHERE small > 2 OFFSET 0)',
		'(SELECT * FROM plain ORDER BY id LIMIT 7000)',
		'(SELECT * FROM plain TABLESAMPLE SYSTEM (60) REPEATABLE (1))',
		q{(SELECT * FROM plain WHERE small <> 2 AND t LIKE '%1%' AND 10 / (small - 2) < 9)},
		'(SELECT * FROM plain UNION ALL SELECT * FROM parted WHERE id < 5000)',
		'(SELECT DISTINCT ON (id / 2) * FROM plain ORDER BY id / 2, id)',
		'(SELECT i2, i4, i8, u, t, v, c, long, num, d, small, rank() OVER (ORDER BY id) AS id FROM plain)');
}

sub dimension
{
	return pick('few', 'few', 'many', '(SELECT * FROM many WHERE small = 1)',
		'(SELECT * FROM many TABLESAMPLE BERNOULLI (10) REPEATABLE (2))',
		'(SELECT * FROM few WHERE id + 0 < 0)');
}

sub query
{
	my ($facts, $first, $second) = (facts(), dimension(), dimension());
	my ($kind, $other_kind) = map { pick(('') x 4, qw(LEFT RIGHT FULL)) } 1, 2;
	my $on = condition('f', 'a');
	my $again = condition(pick(qw(f f a)), 'b');
	my $two = "SELECT f.id, a.id FROM $facts f $kind JOIN $first a ON $on";

	# The planner takes an expression's equality to be rare, and would choose slow nested loops.
	my $varying = pick('a.small = n', 'f.small = n', 'a.id % 3 <> n AND f.id % 2 <> n % 2');

	return pick(
		$two,
		("SELECT f.id, a.id, b.id FROM $facts f $kind JOIN $first a ON $on "
				. "$other_kind JOIN $second b ON $again") x 3,
		"SELECT f.id FROM $facts f WHERE ${\ pick('', '', 'NOT')} EXISTS (SELECT FROM $first a WHERE $on)",
		"SELECT a.id FROM $first a WHERE ${\ pick('', 'NOT')} EXISTS (SELECT FROM $facts f WHERE $on)",
		"SELECT n, (SELECT sum(f.id + a.id) FROM $facts f JOIN $first a ON $on WHERE $varying) "
			. 'FROM generate_series(0, 3) n',
		"SELECT n, EXISTS (SELECT FROM $facts f JOIN $first a ON $on JOIN $second b ON $again "
			. "WHERE $varying OFFSET 0) FROM generate_series(0, 3) n",
		"SELECT * FROM (VALUES (1), (2), (3)) v LEFT JOIN (SELECT count(*) FROM ($two) two (a, b)) c ON true",
		"$two ORDER BY 1, 2 LIMIT 20",
		"SELECT f.id, a.id FROM ${\ pick(qw(plain parted))} f JOIN few a ON $on");
}

sub settings
{
	return join '', map { "SET $_;" } (
		'work_mem = ' . pick(q{'64kB'}, q{'200kB'}, q{'4MB'}),
		'max_parallel_workers_per_gather = ' . pick(0, 0, 2),
		'parallel_leader_participation = ' . pick(qw(on on off)),
		'enable_parallel_hash = ' . pick(qw(on on off)),
		'enable_material = ' . pick(qw(on off)),
		'enable_mergejoin = off',
		'jit = off',
		'role = reader');
}

# The same rows in any order: through a plain query, a cursor, or with locks.
sub fetch
{
	my ($query, $style) = @_;

	return "BEGIN; DECLARE c SCROLL CURSOR FOR $query; MOVE 5 IN c; MOVE BACKWARD ALL IN c;"
		. 'FETCH ALL IN c; COMMIT;'
		if $style eq 'cursor';
	return "$query FOR UPDATE;" if $style eq 'locks';
	return "SELECT count(*), sum(hashtext(q::text)) FROM ($query) q;";
}

# What the whole plan read of tables, their TOAST tables included.
sub buffers
{
	my ($plan) = @_;
	my ($counts) = $plan =~ /Buffers: shared ([^,\n]*)/;

	return sum0(($counts // '') =~ /(?:hit|read)=(\d+)/g);
}

my $standby = start_standby('standby', $node);
my (@differing, @reading_more, %served);

for my $server ($node, $standby)
{
	my (@cases, $script);

	for (1 .. $queries * ($server == $node ? 0.8 : 0.2))
	{
		my ($query, $settings) = (query(), settings());
		my $can_lock = $server == $node && $query =~ /^SELECT f.id, a.id FROM p\w+ f +JOIN few a/;
		my $fetch = fetch($query, $can_lock ? 'locks' : pick(('plain') x 7, 'cursor'));

		push @cases, "$settings $fetch";
		$script .= qq{$settings
			SET bloomfilter.enable_join_filters = off; $fetch SELECT '~';
			EXPLAIN (ANALYZE, BUFFERS, TIMING OFF) $query; SELECT '~';
			SET bloomfilter.enable_join_filters = on; $fetch SELECT '~';
			EXPLAIN (ANALYZE, BUFFERS, TIMING OFF) $query; SELECT '~';\n};
	}

	my @outputs = split /^~\n?/m, sql($server, $script);
	is(scalar @outputs, 4 * @cases, 'every query ran on the ' . $server->name);
	for my $case (@cases)
	{
		my ($off, $plain_plan, $on, $plan) = splice @outputs, 0, 4;

		push @differing, $case if join("\n", sort split /\n/, $off) ne join("\n", sort split /\n/, $on);

		# How often a table is read in a parallel plan depends on which workers come in time.
		push @reading_more, $case
			if $plan !~ /Gather/ && buffers($plan) > 1.1 * buffers($plain_plan) + 20;
		next if $plan !~ /Removed from Scans: [1-9]/;
		$served{$_}++
			for grep { $plan =~ /$_/ } 'Hash Join', 'Right Join', 'Parallel Custom Scan .BloomBuild',
			'Batches: (?!1 )', 'SubPlan', 'BloomProbe. on part1', 'BloomProbe. on secured',
			'Bloom Key: .*,', 'Bloom Filters: .*\), ';
	}
}

is_deeply(\@differing, [], 'join filters change no result');
is_deeply(\@reading_more, [], 'join filters read no more buffers');
note "$served{$_} plans removed rows and have \"$_\"" for sort keys %served;
is(scalar keys %served, 9, 'filters removed rows in every kind of plan');

# Each process hashes its own tenth of the shops, so a tenth of the sales match, give or
# take 120.  If rows were filtered by one process and joined by another, half would be lost.
sql($node, q{
	CREATE TABLE sales AS SELECT n AS id, n % 20000 AS shop FROM generate_series(1, 60000) n;
	CREATE TABLE shops WITH (parallel_workers = 0) AS SELECT generate_series(0, 19999) AS id;
	CREATE FUNCTION coin(integer) RETURNS boolean VOLATILE PARALLEL SAFE COST 1
	LANGUAGE plpgsql AS 'BEGIN RETURN random() < 0.1; END';
	ANALYZE sales, shops;
});
for my $shops ('shops s TABLESAMPLE BERNOULLI (10)', '(SELECT id FROM shops WHERE coin(id)) s')
{
	my $query = "SELECT count(*) FROM sales a JOIN sales b USING (id) JOIN $shops ON s.id = a.shop";
	my $output = sql($node, qq{
		SET work_mem = '256kB'; SET join_collapse_limit = 1; SET enable_mergejoin = off;
		SET parallel_leader_participation = off; SET bloomfilter.enable_join_filters = on;
		$query; EXPLAIN (ANALYZE, TIMING OFF) $query;});
	my ($count) = $output =~ /^(\d+)/;

	like($output, qr/Parallel Hash  .*\n.*Batches: (?!1 )/, "rows change processes below $shops");
	cmp_ok(abs($count - 6000), '<', 1000, 'and none is lost');
}

done_testing();
