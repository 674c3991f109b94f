# Runs the SQL in the README and the manual, and checks what its comments state.
use strict;
use warnings FATAL => 'all';

use File::Basename;
use FilterTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $root = dirname(__FILE__) . '/../..';
my $node = start_primary('manual', 'autovacuum = off');
my $databases = 0;

my $extension = "CREATE EXTENSION bloomfilter;\n";
my $orders = $extension . slurp_file("$root/examples/orders.sql");

# A check takes a query, and returns SQL that prints "ok", or else what it found.

# Counts the pages that the query reads of these tables. The leader does the work of any workers.
sub reads_at_most
{
	my ($pages, @tables) = @_;
	my $fetched = join ' + ', map { "pg_stat_get_xact_blocks_fetched('$_'::regclass)" } @tables;
	my $size = join ' + ', map { "pg_relation_size('$_') / current_setting('block_size')::int" } @tables;

	return sub {
		qq{SET LOCAL max_parallel_workers = 0;
		SELECT $fetched AS before \\gset
		$_[0] \\g /dev/null
		SELECT CASE WHEN read <= $pages AND size > 10 * $pages THEN 'ok'
		            ELSE format('it reads %s of %s pages', read, size) END
		FROM (SELECT $fetched - :before, $size) AS pages (read, size);};
	};
}

# Matches the output of EXPLAIN ANALYZE.
sub plan_has
{
	my ($pattern) = @_;

	return sub {
		qq{CREATE FUNCTION pg_temp.explain(query text) RETURNS SETOF text LANGUAGE plpgsql
		AS 'BEGIN RETURN QUERY EXECUTE ''EXPLAIN ANALYZE '' || query; END';
		SELECT CASE WHEN bool_or(line ~ '$pattern') THEN 'ok' ELSE string_agg(line, E'\\n') END
		FROM pg_temp.explain(\$query\$$_[0]\$query\$) line;};
	};
}

# A query's comment is "-- result" or "-- result: remark", and another statement's is a remark.
# Every remark must be listed here, also one on a line of its own.
# One that says how the query runs needs a check.
my %checks = (
	'the table is not read' => reads_at_most(0, 'orders'),
	'only a few pages are read' => reads_at_most(24, 'orders'),
	'by the skip index' => plan_has('Bitmap Index Scan on \w+_(skip|message_attrs_idx) '),
	'a filter drops most rows first' => plan_has('Rows Removed by Bloom Filters: 9\d{4}$'));

# These only say what the result or the statement means.
my %explanations = map { $_ => 1 } (
	'Creating the trigger holds writers off until the rows that are there have been loaded.',
	'an unknown user has seen nothing',
	'certainly absent',
	'certainly not there',
	'certainly sold out',
	'it was absent, and is now added',
	'may be present',
	'may be there',
	'no visible row is missed',
	'the key is new',
	'this is another filter',
	'writers wait, readers go on');

# check_sql(NAME, MARKDOWN, SET-UP, MORE SQL): runs its code blocks in a database of their own.
sub check_sql
{
	my ($name, $markdown, $before, $after) = @_;
	my $database = 'page' . ++$databases;
	my $examples = join '', $markdown =~ /^```sql\n(.*?)^```$/msg, $after // '';
	my (@stated, @remarks);

	my $expect = sub {
		my ($sql, $output, $what) = @_;

		push @stated, [ $output, $what =~ s/\s+/ /gr ];
		return "\\echo <result>\n$sql\n\\echo </result>\n";
	};

	# The check comes first and is rolled back, so that it sees what the query will.
	my $annotate = sub {
		my ($query, $result, $remark) = @_;
		my $check = $checks{ $remark // '' };

		push @remarks, $remark if defined $remark && !$check;
		return ($check ? $expect->("BEGIN;\n" . $check->($query) . "\nROLLBACK;", 'ok', "$query: $remark") : '')
		  . $expect->("$query;", { true => 't', false => 'f', 'no rows' => '' }->{$result} // $result, $query);
	};

	$examples =~ s{^((?:SELECT|EXECUTE)\s(?:(?!\\g)[^;])*); +-- ([^:\n]+)(?:: *(.*))?$}{$annotate->($1, $2, $3)}mge;
	push @remarks, $examples =~ /(?:^| )-- (.*)$/mg;
	is(join("\n", grep { !$explanations{$_} } @remarks), '', "$name has no remark that manual.pl does not list");

	sql($node, "CREATE DATABASE $database");
	my ($status, $stdout, $stderr) = $node->psql($database, $before . $examples);
	is("$status $stderr", '0 ', "$name runs without an error or a warning");

	my @results = $stdout =~ m{^<result>\n(.*?)\n?</result>$}msg;
	is($results[$_], $stated[$_][0], "$name: $stated[$_][1]") for 0 .. $#stated;
	return;
}

sub check_page
{
	my ($path, $before) = @_;

	return check_sql($path, slurp_file("$root/$path"), $before);
}

# What a recipe claims in words.
my %claims = (
	'Hide posts that a user has seen' =>
	  "INSERT INTO users VALUES (3);\nSELECT pg_column_size(seen) < 100 FROM users WHERE id = 3; -- true\n");

# What docs/libraries.md imports.  DuckDB 1.5.1 wrote the row group's filters, and Spark 4.1.2 its last.
sub foreign_filters
{
	my $header = '\x15401c1c00001c1c00001c1c000000';
	my $path = $node->basedir . '/orders.parquet';

	return qq{
		CREATE TABLE row_group (price bytea, day bytea, paid bytea, shipped bytea);
		INSERT INTO row_group VALUES (
			'${header}0001108101202020400001220414010008041000048001200200021214010004',
			'${header}2001000020000020c00000002010000008000800040001004000000204000000',
			'${header}0100000200002080010400000000044000080400000200100044000000060000',
			'${header}a00001000410800061000000004022000002200408000c000090000200008003');
		CREATE TABLE dump AS
		SELECT * FROM bf_scandump(bf_add(bf_empty(9, format => 'redisbloom', key_encoding => 'decimal'), 17));

		\\set path '$path'
		\\set offset 4
		SELECT lo_from_bytea(0, 'PAR1' || bf_export(bf_add(f, 17)) || 'PAR1') AS file
		FROM bf_empty(9, format => 'parquet', key_encoding => 'int64le') f \\gset
		SELECT lo_export(:file, :'path');
	};
}

my (undef, %recipes) = split /^## (.*)$/m, slurp_file("$root/docs/recipes.md");
check_sql($_, $recipes{$_}, $extension, delete $claims{$_}) for sort keys %recipes;
is(join(', ', keys %claims), '', 'every claim has its recipe');

check_page('README.md', '');
check_page('docs/values.md', "$orders CREATE TABLE events (order_id bigint);");
check_page('docs/named.md', $orders);
check_page('docs/from-redis.md', $extension);
check_page('docs/libraries.md', $orders . foreign_filters());
check_page('docs/triggers.md', $orders);
check_page('docs/index.md', $extension);
check_page('docs/following.md', $extension);
check_page('docs/skip.md', $extension);
check_page('docs/keys.md', $extension);

# This page says how to load the module, so it must run in a session that has not.
check_page('docs/joins.md', "$extension \\connect\n");

my ($earlier) = slurp_file("$root/CHANGELOG.md") =~ /^### Named filters of earlier releases\n(.*?)^## /ms
  or die 'CHANGELOG.md has no section on earlier named filters';
check_sql('Named filters of earlier releases', $earlier,
	"$extension SELECT cbf_reserve('order_ids', 100), bloom_add('order_ids', 17);\n",
	"SELECT bloom_contains('order_ids', 17); -- true\n");

done_testing();
