# What earlier releases stored still opens, answers as it did, and takes more keys.
# What they declared is still there.

use strict;
use warnings FATAL => 'all';

use File::Basename;
use FilterTest;
use FindBin;
use PostgreSQL::Test::Utils;
use Test::More;

my $fixtures = "$FindBin::RealBin/../fixtures";
my $node = start_primary('primary', q{search_path = 'fixture, public'}, 'autovacuum = off', 'jit = off');

# These take bytes as they lie in a table, where no input function sees them.
sql($node, "CREATE FUNCTION stored_$_(bytea) RETURNS $_ LANGUAGE internal STRICT AS 'byteasend'")
  for qw(cbf bf cf);

sub rows
{
	return map { [ split /\|/, $_, -1 ] } split /\n/, sql($node, @_);
}

# Subqueries for a set's keys, for its adds, and for the keys that were never added.
sub key_queries
{
	my ($set, $type) = @_;

	return (
		"(SELECT key::$type, times FROM keys WHERE key_set = '$set') keys",
		"ARRAY(SELECT key::$type FROM adds WHERE key_set = '$set')",
		"ARRAY(SELECT key::$type FROM keys WHERE key_set = '$set' AND times = 0)");
}

# No key may be lost, nor counted too low unless a counter is full.
sub answers
{
	my ($keys, $contains, $count) = @_;

	return qq{
		SELECT count(*) FILTER (WHERE times > 0 AND NOT $contains OR $count < least(times, 15)),
			count(*) FILTER (WHERE $contains), sum($count)
		FROM $keys};
}

sub check_value
{
	my ($name, $X, $shape, $set, $key_type, $layers, $positives, $total) = @_;
	my ($keys, $adds, $absent) = key_queries($set, $key_type);
	my $portable = "(SELECT portable FROM filter_values WHERE name = '$name')";
	my $read = "(SELECT $portable\::$X)";
	my $stored = "(SELECT stored_$X(substr($portable, 1, length($portable) - 8)))";

	for my $f ($read, $stored)
	{
		sql_is($node, answers($keys, "$f @> key", $X eq 'bf' ? 'NULL::int' : "${X}_count($f, key)"),
			"0|$positives|$total", "$name: answers " . ($f eq $read ? 'from input' : 'from a table'));
	}
	sql_is($node, qq{
		SELECT bool_and(added @> key), bool_and(merged @> key)
		FROM ${X}_add_all($stored, $absent) added, ${X}_union($stored, ${X}_add_all($shape, $absent)) merged, $keys
	}, 't|t', "$name: takes more keys, and merges with a new filter");

	# The bytes of a cuckoo table or of several layers are not promised.
	return if $layers > 1;
	my $form = $X eq 'cf' ? 'cf' : 'bytea';
	sql_is($node, "SELECT ${X}_add_all($shape, $adds)::$form = $portable\::$form",
		't', "$name: its keys still build it");
	return;
}

sub check_named
{
	my ($name, $X, $arguments, $set, $key_type, $layers, $positives, $total) = @_;
	my ($keys, $adds, $absent) = key_queries($set, $key_type);
	my $contains = "bloom_contains('$name', key)";
	my $answers = answers($keys, $contains, $X eq 'bf' ? 'NULL::int' : "bloom_count('$name', key)");
	my $has_all = "SELECT bool_and($contains) FROM $keys";

	# No value can have the shape of the largest.
	my $shape = $name eq 'vast' ? "(SELECT ${X}_union_agg(NULL))" : "${X}_empty($arguments)";

	sql_is($node, $answers, "0|$positives|$total", "named $name: answers");
	sql_is($node, "SELECT layers FROM bloom_info('$name')", $layers, "named $name: has its layers");
	like(sql($node, "BEGIN; SELECT bloom_add_all('$name', $absent); $has_all; ROLLBACK"),
		qr/\nt$/, "named $name: takes more keys");
	like(sql($node, qq{
		BEGIN; SELECT bloom_merge('$name', ${X}_add_all($shape, $absent)); $has_all; ROLLBACK
	}), qr/\nt$/, "named $name: merges with a new value");

	return if $layers > 1;
	sql($node, "SELECT ${X}_reserve('${name}_anew', $arguments), bloom_add_all('${name}_anew', $adds)");
	sql_is($node, "TABLE ${name}_anew ORDER BY 1", sql($node, "TABLE $name ORDER BY 1"),
		"named $name: its keys still build its rows");
	return;
}

# A page starts with a position in another server's WAL, and that server's checksum.
# The transaction horizon in the metapage can stay, since only a standby reads it.
sub put_pages_in_place
{
	my ($dir) = @_;
	my $checksums = sql($node, 'SHOW data_checksums') eq 'on';
	my @files = rows('SELECT name, pg_relation_filepath(name) FROM indexes');

	$node->stop;
	system_or_bail('pg_checksums', '--disable', '--no-sync', $node->data_dir) if $checksums;
	for (@files)
	{
		my ($name, $path) = @$_;

		open my $file, '>:raw', $node->data_dir . "/$path" or die "$path: $!";
		print $file "\0" x 10, $_ for unpack '(x10 a8182)*', slurp_file("$dir/$name.pages");
		close $file or die "$path: $!";
	}
	system_or_bail('pg_checksums', '--enable', '--no-sync', $node->data_dir) if $checksums;
	$node->start;
	return;
}

sub check_indexes
{
	my ($dir) = @_;
	my $missed = 'SELECT sum(bloom_verify(name)) FROM indexes';

	# REINDEX leaves one layer, so the fixtures' layers can come only from their pages.
	sql($node, 'INSERT INTO indexed SELECT id, tag FROM indexed_keys WHERE present; REINDEX TABLE indexed');
	put_pages_in_place($dir);
	for (rows('SELECT name, key, layers, stale, positives FROM indexes'))
	{
		my ($name, $key, $layers, $stale, $positives) = @$_;

		sql_is($node, "SELECT ready, layers, round(stale::numeric, 2) FROM bloom_info('$name')",
			"t|$layers|$stale", "index $name: has its layers");
		for my $contains ("bloom_contains('$name', $key)", "(SELECT bf_snapshot('$name')) @> $key")
		{
			sql_is($node, answers('(SELECT *, present::int AS times FROM indexed_keys) keys', $contains, 'NULL::int'),
				"0|$positives|", "index $name: answers to $contains");
		}
	}

	sql($node, q{INSERT INTO indexed SELECT generate_series(10001, 30000), 'new'});
	crash($node);
	sql_is($node, 'SELECT bool_and((bloom_info(name)).layers > layers) FROM indexes', 't', 'indexes grow');
	sql_is($node, $missed, 0, 'indexes keep their old and new keys through a crash');
	sql($node, 'DELETE FROM indexed WHERE id % 2 = 0; VACUUM indexed');
	sql_is($node, 'SELECT max((bloom_info(name)).stale) FROM indexes', 0, 'VACUUM rebuilds them');
	sql_is($node, $missed, 0, 'the rebuild keeps their keys');
	return;
}

sub check_interface
{
	my ($dir) = @_;
	my %present = map { $_ => 1 } split /\n/, sql($node, slurp_file("$fixtures/interface.sql"));
	my @promised = split /\n/, slurp_file("$dir/interface.txt") or die "$dir has no interface";

	return is(join("\n", grep { !$present{$_} } @promised), '', 'nothing has left the SQL interface');
}

my @dumps = glob "$fixtures/*/dump.sql" or die "$fixtures has no release";
for my $dump (@dumps)
{
	note 'release ', basename(dirname($dump));
	check_interface(dirname($dump));
	sql($node, slurp_file($dump));

	check_value(@$_) for rows(q{
		SELECT name, type, shape, key_set, key_type, layers, positives, total
		FROM filter_values JOIN key_sets USING (key_set) ORDER BY name});
	check_named(@$_) for rows(q{
		SELECT name, type, arguments, key_set, key_type, layers, positives, total
		FROM named_filters JOIN key_sets USING (key_set) ORDER BY name});
  SKIP:
	{
		skip 'the index fixtures need little-endian pages of 8 kB', 1
		  if pack('S', 1) ne pack('v', 1) || sql($node, 'SHOW block_size') != 8192;
		check_indexes(dirname($dump));
	}
	sql($node, 'SET client_min_messages = warning; DROP SCHEMA fixture CASCADE');
}

done_testing();
