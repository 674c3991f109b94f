# Random queries give the same rows with each of our plans as without it, while writers and
# autovacuum run, and guards add few reads.  Set SEED to try other queries.

use strict;
use warnings FATAL => 'all';

use FilterTest;
use IPC::Run;
use PostgreSQL::Test::Utils;
use Test::More;

my $seed = $ENV{SEED} // 1;
srand $seed;
note "seed $seed";

# Keys are made from numbers below this, a third of which are in the table at first.
my $range = 36_000;

# Each column's key for the number #, and other types that it can be compared as.
my %columns = (
	i2 => [ '(# - 18000)::int2', qw(int4 int8 numeric) ],
	i4 => [ '(# - 18000)::int4', qw(int2 int8 oid float8) ],
	i8 => [ '#::int8', qw(int4 numeric) ],
	o => [ '(# - 18000)::oid', qw(int4 int8) ],
	num => [ '(# / 4.0)', 'numeric(12,2)', 'float8' ],
	f4 => [ '(# / 4.0)::float4', 'float8' ],
	f8 => [ '(# / 4.0)::float8', 'float4' ],
	t => [ q{('k' || #)}, 'varchar', 'name', 'char(9)' ],
	v => [ q{('k' || # || ' ')::varchar}, 'text', 'char(9)' ],
	c => [ q{('k' || #)::char(8)}, 'text', 'varchar', 'char(12)' ],
	n => [ q{('k' || #)::name}, 'text' ],
	u => ['md5(#::text)::uuid'],
	b => ['int4send(#)'],
	flag => ['(# % 3 > 0)'],
	d => [ q{(date '2000-01-01' + #)}, qw(timestamp timestamptz) ],
	ts => [ q{(date '2000-01-01' + #)::timestamp}, qw(date timestamptz) ],
	tz => [ q{(date '2000-01-01' + #)::timestamptz}, qw(date timestamp) ],
	ip => [ q{(inet '10.0.0.0' + #)}, 'cidr' ],
	net => [ q{(inet '10.0.0.0' + #)::cidr}, 'inet' ],
	mac => [ q{lpad(to_hex(#), 12, '0')::macaddr} ],);
my @names = sort keys %columns;

sub pick
{
	my @choices = @_;

	return $choices[ rand @choices ];
}

sub key_of
{
	my ($column, $number) = @_;

	return $columns{$column}[0] =~ s/#/$number/gr;
}

sub row_of
{
	my ($number) = @_;

	return join ', ', "$number AS id", map { key_of($_, $number) . " AS $_" } @names;
}

# Each of these returns a query, which the feature may or may not be able to serve.
sub lookup
{
	my ($table, $column) = @_;
	my (undef, @others) = @{ $columns{$column} };
	my $cast = @others && rand() < 0.4 ? '::' . pick(@others) : '';
	my @numbers = map { int rand $range } 1 .. 3;
	my ($x, $y, $z) = map { key_of($column, $_) . $cast } @numbers;
	my $outer = key_of($column, 'w') . $cast;
	my $list = join ',', @numbers;

	return pick(
		"SELECT id FROM $table WHERE $column = $x",
		"SELECT id FROM $table WHERE $x = $column",
		"SELECT id FROM $table WHERE $column = (SELECT $x)",
		"SELECT id FROM $table WHERE $column IN ($x, $y, NULL)",
		"SELECT id FROM $table WHERE $column = ANY (ARRAY[$x, $y, $z])",
		"SELECT id FROM $table WHERE $column = $x OR $column = $y",
		"SELECT id FROM $table WHERE $column = $x AND id = $numbers[0] AND id % 2 = 0",
		"SELECT id FROM unnest(ARRAY[$numbers[0]]) w LEFT JOIN $table ON $column = $outer",
		"SELECT (SELECT sum(id) FROM $table WHERE $column = $outer) FROM unnest(ARRAY[$list]) w");
}

# Other things that people write around a lookup.
sub surrounded
{
	my ($column) = @_;
	my $number = int rand $range;
	my ($x, $y) = map { key_of($column, $_) } $number, int rand $range;
	my $by_hand = "bloom_contains('guarded_${column}_idx', $x)";
	my $sample = pick(qw(SYSTEM BERNOULLI)) . " (50) REPEATABLE ($number)";
	my $extreme = pick(qw(min max));
	my $twin = int rand 100;

	# The two conditions on "twins" are one, so it has a hundred times the rows expected.
	return (
		"SELECT id FROM guarded WHERE $column = $x AND $by_hand",
		"SELECT id FROM guarded WHERE $column = $x AND (SELECT $by_hand)",
		"SELECT $extreme(id) FROM guarded WHERE $column = $x",
		"SELECT $extreme(id) FROM ordered WHERE $by_hand",
		"SELECT id FROM guarded TABLESAMPLE $sample WHERE $column = $x",
		"SELECT id FROM twins JOIN high USING (id) WHERE one = $twin AND other = $twin",
		"SELECT id FROM twins JOIN guarded USING (id) WHERE one = $twin AND other = $twin AND $column IN ($x, $y)");
}

# Each is rolled back, and "kept" has no other writer to wait for.
sub writes
{
	my ($column) = @_;
	my ($x, $y) = map { key_of($column, int rand 3000) } 1 .. 2;

	return (
		"UPDATE kept SET id = -id WHERE $column = $x RETURNING id",
		"DELETE FROM kept WHERE $column IN ($x, $y) RETURNING id",
		"DELETE FROM kept USING twins WHERE kept.id = twins.id AND $column = $x RETURNING one",
		"INSERT INTO kept SELECT * FROM kept WHERE $column = $x RETURNING id",
		"SELECT id FROM kept WHERE $column = $x FOR UPDATE");
}

# The record is unassigned unless the key is wanted.
sub through_variables
{
	my ($column) = @_;
	my $x = key_of($column, int rand $range);

	return "SELECT find_$column($x, true) AS wanted, find_$column($x, false) AS unwanted";
}

sub probe
{
	my ($column) = @_;
	my ($not, $type, $step) = (pick('', 'NOT'), pick(qw(cbf bf cf)), 50 + int rand 50);
	my $key = key_of($column, 'w');

	return "SELECT id FROM skipped WHERE $not ${type}_contains("
		. "(SELECT ${type}_agg($key) FROM generate_series(0, $range, $step) w), $column)";
}

sub aggregate
{
	my ($column) = @_;
	my ($table, $type, $step) = (pick(qw(guarded skipped)), pick(qw(cbf bf)), 1 + int rand 5);

	return "SELECT md5(${type}_agg($column, 1e5)::text) FROM $table WHERE id % $step = 0";
}

my $node = start_primary('primary', 'autovacuum_naptime = 1s');
my $eager = 'WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_analyze_scale_factor = 1)';

sql($node, qq{
	CREATE TABLE skipped $eager AS SELECT ${\ row_of('w')} FROM generate_series(0, $range - 1, 3) w;
	CREATE TABLE guarded (LIKE skipped) PARTITION BY RANGE (id);
	CREATE TABLE low PARTITION OF guarded FOR VALUES FROM (0) TO (300) $eager;
	CREATE TABLE high PARTITION OF guarded DEFAULT $eager;
	INSERT INTO guarded TABLE skipped;
	CREATE INDEX ON guarded USING bloomfilter (id, t) WHERE id % 2 = 0;
	CREATE INDEX ON high USING bloomfilter (id);
	CREATE TABLE kept WITH (autovacuum_enabled = off) AS SELECT * FROM skipped WHERE id < 3000;
	CREATE TABLE ordered (id int PRIMARY KEY) PARTITION BY HASH (id);
	CREATE TABLE ordered_0 PARTITION OF ordered FOR VALUES WITH (MODULUS 2, REMAINDER 0);
	CREATE TABLE ordered_1 PARTITION OF ordered FOR VALUES WITH (MODULUS 2, REMAINDER 1);
	INSERT INTO ordered SELECT generate_series(1, 5000);
	CREATE TABLE twins AS SELECT w AS id, w % 100 AS one, w % 100 AS other FROM generate_series(0, 9999) w;
} . join('', map { qq{
	CREATE INDEX ON guarded USING bloomfilter ($_);
	CREATE INDEX ON kept USING bloomfilter ($_);
	CREATE INDEX ON skipped USING bloomskip ($_);
	CREATE FUNCTION find_$_(key guarded.$_%TYPE, is_wanted bool) RETURNS bigint LANGUAGE plpgsql
	SET plan_cache_mode = force_generic_plan AS '
	DECLARE r record;
	BEGIN
		IF is_wanted THEN SELECT key INTO r; END IF;
		RETURN (SELECT sum(id) FROM guarded WHERE (is_wanted OR id IS NULL) AND $_ = r.key);
	END';
} } @names) . q{
	ANALYZE;

	-- Plans the query afresh, runs it and undoes its writes.  It counts the tables' pages, not the indexes'.
	CREATE FUNCTION run(query text, OUT digest text, OUT pages bigint) LANGUAGE plpgsql AS $$
	BEGIN
		DISCARD PLANS;
		pages := pages_read();
		EXECUTE format('WITH q AS (%s) SELECT md5(array_agg(q ORDER BY q)::text) FROM q', query) INTO digest;
		pages := pages_read() - pages;
		RAISE SQLSTATE 'UNDO0';
	EXCEPTION WHEN SQLSTATE 'UNDO0' THEN
	END $$;
	CREATE FUNCTION pages_read() RETURNS bigint LANGUAGE sql AS $$
		SELECT sum(pg_stat_get_xact_blocks_fetched(t)) FROM unnest('{low,high,kept,skipped,twins}'::regclass[]) t
	$$;

	-- Returns what is wrong, or else whether the node was used: within a function, only the pages show
	-- that.  The bound on them allows for tables that grow.
	CREATE FUNCTION compare(query text, setting text, node text) RETURNS text LANGUAGE plpgsql AS $$
	DECLARE
		plan text;
		ours record;
		plain record;
	BEGIN
		EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
		ours := run(query);
		PERFORM set_config(setting, 'off', true);
		plain := run(query);
		RETURN CASE WHEN ours.digest IS DISTINCT FROM plain.digest THEN 'differs'
					WHEN ours.pages > 1.25 * plain.pages + 20 THEN 'reads more'
					WHEN strpos(plan, node) > 0 OR ours.pages < 0.75 * plain.pages THEN 'used'
					ELSE 'unused' END;
	END $$;
});

# The writers replace runs of rows, so that the small partition's indexes are rebuilt often.
my $script = PostgreSQL::Test::Utils::tempdir() . '/write.sql';
append_to_file(
	$script,
	"\\set first random(0, 1) * random(0, $range - 300) + random(0, 280)\n\\set step random(2, 4)\n"
		. join '',
	map {
		"DELETE FROM $_ WHERE ctid = ANY (ARRAY(SELECT ctid FROM $_ WHERE id BETWEEN :first AND :first + 19 "
			. "FOR UPDATE SKIP LOCKED)) AND id BETWEEN :first AND :first + 19;\n"
			. "INSERT INTO $_ SELECT ${\ row_of('w')} FROM generate_series(:first, :first + 19, :step) w;\n"
	} qw(guarded skipped));
my $errors = '';
my $writers = IPC::Run::start(
	[
		'pgbench', '--no-vacuum', '--client=2', '--rate=20', '--time=3600', "--random-seed=$seed",
		"--file=$script", $node->connstr('postgres')
	],
	'>&', \$errors);

$node->poll_query_until('postgres',
	q{SELECT autovacuum_count > 0 FROM pg_stat_user_tables WHERE relname = 'low'})
	or die "autovacuum never ran: $errors";

my @guards = ('BloomGuard', 'bloomfilter.enable_guards');

for (
	[ 'guarded lookups', @guards, 15, sub { lookup('guarded', @_) } ],
	[ 'queries of other shapes', @guards, 1, \&surrounded ],
	[ 'guarded writes', @guards, 1, \&writes ],
	[ 'lookups in PL/pgSQL', @guards, 2, \&through_variables ],
	[ 'lookups by a skip index', 'Bitmap Index Scan', 'enable_bitmapscan', 15, sub { lookup('skipped', @_) } ],
	[ 'probes', 'BloomScan', 'bloomfilter.enable_bloomscan', 2, \&probe ],
	[ 'builds', 'BloomAggregate', 'bloomfilter.enable_bloomagg', 2, \&aggregate ])
{
	my ($name, $plan_node, $setting, $rounds, $make_queries) = @$_;
	my @queries = map { $make_queries->($_) } (@names) x $rounds;
	my @results = split /\n/, sql(
		$node,
		join '', q{SET default_transaction_isolation = 'repeatable read';},
		map { "SELECT compare(\$q\$$_\$q\$, '$setting', '$plan_node');\n" } @queries);
	my %by_result = map { $_ => [] } 'differs', 'reads more', 'used';

	push @{ $by_result{ $results[$_] } }, $queries[$_] for 0 .. $#queries;
	my $used = @{ $by_result{used} };

	is_deeply($by_result{differs}, [], "$name give the same rows");

	# The planner may prefer any index to a scan that would have read less.
	is_deeply($by_result{'reads more'}, [], "$name read no more pages") if $plan_node =~ /^Bloom/;
	cmp_ok($used, '>', @queries / 3, "$plan_node served $used of ${\ scalar @queries} $name");
}

sql_is($node, q{SELECT count(*) FROM pg_stat_activity WHERE query ~ '^(INSERT|DELETE)'},
	2, 'the writers ran throughout');
$writers->kill_kill;
unlike($errors, qr/error/i, 'and met no error');

done_testing();
