# What earlier releases stored still opens, answers as it did, and takes more keys.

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

# A release has no table for a form that came later.
sub has_table
{
	my ($name) = @_;

	return sql($node, "SELECT to_regclass('$name')") ne '';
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
	my $counts = $total ne '';
	my $answers = answers($keys, "bloom_contains('$name', key)", $counts ? "bloom_count('$name', key)" : 'NULL::int');

	# No value can have the shape of the largest.
	my $shape = $name eq 'vast' ? "(SELECT ${X}_union_agg(NULL))" : "${X}_empty($arguments)";

	sql_is($node, $answers, "0|$positives|$total", "named $name: answers");
	sql_is($node, "SELECT layers FROM bloom_info('$name')", $layers, "named $name: has its layers");

	# Changes reach the rows as they commit, so each is made to a copy.
	my $copy = "${name}_copy";
	my $has_all = "SELECT bool_and(bloom_contains('$copy', key)) FROM $keys";
	my $after = sub {
		my ($change, $query) = @_;

		sql($node, "CREATE TABLE $copy (LIKE $name INCLUDING ALL); INSERT INTO $copy TABLE $name; $change");
		return sql($node, "$query; DROP TABLE $copy");
	};

	is($after->("SELECT bloom_add_all('$copy', $absent)", $has_all), 't', "named $name: takes more keys");
	is($after->("SELECT bloom_merge('$copy', ${X}_add_all($shape, $absent))", $has_all),
		't', "named $name: merges with a new value") if $X ne 'bloom';
	is( $after->(
			"SELECT bloom_remove('$copy', key) FROM $keys WHERE times = 1",
			"$has_all WHERE times > 1; SELECT bool_and(bloom_contains('$copy', key)) FROM $keys WHERE times = 1"),
		"t\nf", "named $name: removes some keys, and keeps the others") if $counts && $positives > 0;

	my $anew = "${name}_anew";
	my $load = sub { "SELECT bloom_add_all('$_[0]', $adds) WHERE $positives > 0" };
	my $rows_of = sub { "TABLE $_[0] ORDER BY 1" };

	sql($node, "SELECT ${X}_reserve('$anew', $arguments); " . $load->($anew));
	my $new_rows = sql($node, $rows_of->($anew));

	# Release 1.0.0 recorded no shape and packed no counters, and only bloom_reset changes that.
	my $is_defined = sql($node, "SELECT relchecks > 0 FROM pg_class WHERE oid = '$name'::regclass") eq 't';
	for my $empty ('bloom_reset', $is_defined ? 'bloom_clear' : ())
	{
		is($after->("SELECT $empty('$copy'); " . $load->($copy), $rows_of->($copy)),
			$new_rows, "named $name: is like a new one after $empty") if $positives > 0;
	}
	return if $layers > 1;

	sql_is($node, "SELECT cbf_snapshot('$anew') = cbf_snapshot('$name')",
		't', "named $name: equals a new one with its keys") if $X eq 'cbf';

	# The header decides the layout. An empty list has one row.
	is( $after->(
			"DELETE FROM $copy WHERE bloom_row >= 0; INSERT INTO $copy SELECT 0, false, '\\xffffffffffffffff' FROM $copy "
			  . "WHERE substr(bloom_data, 1, 2) = '\\xbe02'; " . $load->($copy),
			$rows_of->($copy)),
		sql($node, $rows_of->($name)), "named $name: its keys still build its rows");
	return;
}

# Moves the server's clock to so many times the ttl after the keys were added.
sub move_clock
{
	my ($ttls) = @_;

	return set_clock(0, sql($node, "SELECT extract(epoch FROM added + $ttls * ttl) / 3600 - 15000 * 24 FROM expiry"));
}

# Later keys go into another slice of the same rows.
sub check_expiry
{
	my $filters = q{named_filters JOIN keys USING (key_set) WHERE arguments ~ 'ttl'};
	my $has = 'bloom_contains(name, key::bigint)';

	move_clock(0.99);
	sql_is($node, "SELECT bool_and($has) FROM $filters AND times > 0", 't', 'keys last their ttl');
	move_clock(1.26);
	sql_is($node, "SELECT bool_or($has) FROM $filters", 'f', 'keys are then forgotten');
	move_clock(0.5);
	sql($node, "SELECT bloom_add(name, key::bigint) FROM $filters AND times = 0");
	sql_is($node, "SELECT bool_and($has) FROM $filters", 't', 'keys of a later period join them');
	move_clock(1.26);
	sql_is($node, "SELECT bool_and($has) FROM $filters AND times = 0", 't', 'those outlast the first');
	return set_clock(0);
}

# A page starts with a position in another server's WAL, and that server's checksum.
# The transaction horizon in the metapage can stay, since only a standby reads it.
sub put_pages_in_place
{
	my ($dir, @names) = @_;
	my $checksums = sql($node, 'SHOW data_checksums') eq 'on';
	my @files = map { rows("SELECT '$_', pg_relation_filepath('$_')") } @names;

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

# The keys fill the ring's first page, which then moves with the entries that it came with.
sub check_ring
{
	sql_is($node, q{
		SELECT token FROM bloom_sync('by_id') \gset
		INSERT INTO indexed TABLE followed_keys;
		SELECT sum(hash) FROM bloom_sync('by_id', :'token'), unnest(added) hash
	}, sql($node, 'TABLE followed'), 'a follower gets the same hashes from the ring');
	return;
}

sub check_indexes
{
	my ($dir) = @_;
	my $missed = 'SELECT sum(bloom_verify(name)) FROM indexes';

	# REINDEX leaves one layer, so the fixtures' layers can come only from their pages.
	sql($node, 'INSERT INTO indexed SELECT id, tag FROM indexed_keys WHERE present; REINDEX TABLE indexed');
	put_pages_in_place($dir, split /\n/, sql($node, 'SELECT name FROM indexes'));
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
	check_ring() if has_table('followed');

	sql($node, q{INSERT INTO indexed SELECT generate_series(10001, 30000), 'new'});
	crash($node);
	sql_is($node, 'SELECT bool_and((bloom_info(name)).layers > layers) FROM indexes', 't', 'indexes grow');
	sql_is($node, $missed, 0, 'indexes keep their old and new keys through a crash');
	sql($node, 'DELETE FROM indexed WHERE id % 2 = 0; VACUUM indexed');
	sql_is($node, 'SELECT max((bloom_info(name)).stale) FROM indexes', 0, 'VACUUM rebuilds them');
	sql_is($node, $missed, 0, 'the rebuild keeps their keys');
	return;
}

sub check_skip_lookups
{
	my @columns = split /\n/, sql($node, q{
		SELECT attname FROM pg_attribute WHERE attrelid = 'by_range'::regclass ORDER BY attnum});
	my @lookups = ((map { [ $_, qq{"$_" = wanted."$_"} ] } @columns),
		[ 'tags', 'tags @> wanted.tags[1:1]' ], [ 'tags', 'tags && wanted.tags[2:3]' ]);

	# The pages of 1.1.0 have no keys for the operators that their column's class has gained since.
	push @lookups, [ 'jsonb', 'jsonb @> wanted.jsonb AND jsonb ? $$i$$' ]
	  if sql($node, q{SELECT pg_get_indexdef('by_range'::regclass)}) !~ /jsonb_whole_ops/;
	my $misses = join ';', map { qq{
		SELECT DISTINCT '$_->[1]' FROM skipped_rows wanted
		WHERE "$_->[0]" IS NOT NULL AND n NOT IN (SELECT n FROM skipped WHERE $_->[1])} } @lookups;

	sql_is($node, qq{
		SET enable_seqscan = off; BEGIN; $misses;
		SELECT seq_scan FROM pg_stat_xact_user_tables WHERE relname = 'skipped'
	}, 0, 'skip index: finds every row by each column, with no scan of the table');
	like(sql($node, "EXPLAIN (ANALYZE) SELECT FROM skipped WHERE int8 = $_ * 4294967297"),
		qr/Heap Blocks: .*lossy=8$/m, "skip index: reads one range for row $_") for 1, 4000, 4100;
	return;
}

sub check_skip_index
{
	my ($dir) = @_;
	my $info = q{bloom_info('by_range')};
	my $missed = q{SELECT bloom_verify('by_range')};

	sql($node, 'INSERT INTO skipped TABLE skipped_rows; REINDEX TABLE skipped; ANALYZE skipped');
	sql_is($node, q{SELECT bool_and(ctid = format('(%s,1)', n)::tid) FROM skipped},
		't', 'skip index: its rows are where they were');
	put_pages_in_place($dir, 'by_range');
	sql_is($node, "SELECT ready, stale > 0, layers, estimated_keys FROM $info",
		't|t|' . sql($node, 'TABLE skip_index'), 'skip index: has its layers');
	check_skip_lookups();

	sql($node, 'ALTER TABLE skipped RESET (fillfactor); INSERT INTO skipped (int8) SELECT generate_series(1, 50000)');
	crash($node);
	sql_is($node, "SELECT info.layers > skip_index.layers FROM $info info, skip_index", 't', 'skip index: grows');
	sql_is($node, $missed, 0, 'skip index: keeps its old and new keys through a crash');
	sql($node, 'DELETE FROM skipped WHERE n IS NULL OR n % 4 > 0; VACUUM skipped');
	sql_is($node, "SELECT layers, stale FROM $info", '1|0', 'skip index: VACUUM rebuilds it');
	sql_is($node, $missed, 0, 'skip index: the rebuild keeps its keys');
	return;
}

sub check_searches
{
	my ($dir) = @_;
	my $missed = q{SELECT bloom_verify('by_parts')};

	sql($node, 'INSERT INTO searched TABLE searched_rows');
	put_pages_in_place($dir, 'by_parts');
	sql_is($node, $missed, 0, 'text and documents: the index has every key');
	for my $n (7, 390)
	{
		my $word = sql($node, "SELECT word FROM searched_rows WHERE n = $n");

		like(sql($node, "EXPLAIN (ANALYZE, TIMING OFF) SELECT FROM searched WHERE $_"),
			qr/\ABitmap Heap Scan .* rows=1(\.00)? loops.*Heap Blocks: [^\n]*lossy=8$/ms, "row $n is found by $_")
		  for "message ILIKE '%\U$word\E%'", qq{doc @> '{"all": [{"word": "$word"}]}'}, "doc ? '$word'";
	}
	sql($node, 'INSERT INTO searched TABLE searched_rows; VACUUM searched');
	sql_is($node, $missed, 0, 'text and documents: it takes more, and keeps those that waited');
	return;
}

my %checked;
my @dumps = glob "$fixtures/*/dump.sql" or die "$fixtures has no release";
for my $dump (@dumps)
{
	note 'release ', basename(dirname($dump));
	sql($node, slurp_file($dump));

	# Most values are the same in each release.
	check_value(@$_) for grep { !$checked{"@$_"}++ } rows(q{
		SELECT name, type, shape, key_set, key_type, layers, positives, total, sha256(portable)
		FROM filter_values JOIN key_sets USING (key_set) ORDER BY name});
	if (has_table('expiry'))
	{
		# A server follows the moved clock only if it starts after the first move.
		move_clock(0);
		$node->restart;
	}
	check_named(@$_) for rows(q{
		SELECT name, type, arguments, key_set, key_type, layers, positives, total
		FROM named_filters JOIN key_sets USING (key_set) ORDER BY name});
	check_expiry() if has_table('expiry');
  SKIP:
	{
		skip 'the index fixtures need little-endian pages of 8 kB', 1
		  if pack('S', 1) ne pack('v', 1) || sql($node, 'SHOW block_size') != 8192;
		check_indexes(dirname($dump));
		check_skip_index(dirname($dump)) if has_table('skip_index');
		check_searches(dirname($dump)) if has_table('searched');
	}
	sql($node, 'SET client_min_messages = warning; DROP SCHEMA fixture CASCADE');
}

done_testing();
