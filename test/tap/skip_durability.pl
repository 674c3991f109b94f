# A skip index keeps its rows through concurrent work, a crash, a standby and damage.

use strict;
use warnings FATAL => 'all';

use FilterTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $primary = start_primary('primary', 'autovacuum_naptime = 1', 'hot_standby_feedback = on',
	'max_standby_streaming_delay = -1', 'enable_seqscan = off', 'jit = off');

# Two rows fit a page, so 9,000 reach a second segment.
sql($primary, q{
	CREATE TABLE items (key bigserial, slot int, ballast char(300) DEFAULT '') WITH (fillfactor = 10);
	CREATE INDEX known ON items USING bloomskip (key, slot);
	CREATE UNLOGGED TABLE fleeting AS SELECT 1 AS key, 'first' AS note;
	CREATE INDEX fleeting_known ON fleeting USING bloomskip (key, note text_pattern_ops);
	CREATE TABLE notes (note text);
	CREATE INDEX noted ON notes USING bloomskip (note text_pattern_ops);
});
my $standby = start_standby('standby', $primary);
my $contents = q{SELECT layers, fill, estimated_keys, bloom_verify(name)
	FROM unnest('{noted,known}'::text[]) name, bloom_info(name)};

# Replay compares each page with the image in its record, and stops if they differ.
sql($primary, q{
	SET wal_consistency_checking = 'generic';
	INSERT INTO items (slot) SELECT i % 100 FROM generate_series(1, 300) i;
	CREATE INDEX checked ON items USING bloomskip (key);
	DROP INDEX checked;
	INSERT INTO notes SELECT string_agg(md5(i::text), ' ') FROM generate_series(1, 4000) i GROUP BY i % 40;
	RESET wal_consistency_checking;
	INSERT INTO items (slot) SELECT i % 100 FROM generate_series(1, 9000) i;
});

# The index finds each row that a scan of the table does, while VACUUM rebuilds under it.
my $slot = "\\set slot random(0, 99)\n";
run_clients($primary, 4, 100, 'concurrent work loses no row',
	"$slot INSERT INTO items (slot) SELECT :slot FROM generate_series(1, 60);",
	"$slot BEGIN; SELECT pg_advisory_xact_lock(:slot); DELETE FROM items WHERE slot = :slot; COMMIT;",
	"$slot BEGIN; SELECT pg_advisory_xact_lock(:slot); UPDATE items SET key = -key WHERE slot = :slot; COMMIT;",
	'VACUUM (SKIP_LOCKED, TRUNCATE false) items;',
	"$slot SELECT 1 / (bool_and(EXISTS (SELECT FROM items i WHERE i.key = o.key OFFSET 0)) IS NOT FALSE)::int
		FROM items o WHERE slot + 0 = :slot;");
sql($primary, 'ALTER TABLE items SET (autovacuum_enabled = off)');
my $committed = sql($primary, $contents);
like($committed, qr/\|0\n.*\|0$/, 'the indexes end with every row');

crash($primary);
is(sql($primary, $contents), $committed, 'recovery restores every bit');
sql_is($primary, q{INSERT INTO fleeting VALUES (2, 'second'); SELECT key FROM fleeting WHERE key = 1 OR note LIKE 'second%'},
	2, 'the index of an unlogged table starts again empty');
catch_up($primary, $standby);
is(sql($standby, $contents), $committed, 'a standby has the same bits');

# Without feedback, the primary leaves out rows that the standby's snapshot sees.
$standby->append_conf('postgresql.conf', 'hot_standby_feedback = off');
$standby->restart;
sql($primary, q{
	CREATE COLLATION pausing FROM "C";
	CREATE TABLE few WITH (autovacuum_enabled = off) AS SELECT generate_series(1, 10) AS key;
	CREATE INDEX earlier ON few USING bloomskip (lower(key::text COLLATE pausing));
	CREATE INDEX later ON few USING bloomskip (key);
});
catch_up($primary, $standby);
my $session = open_session($standby, 'BEGIN ISOLATION LEVEL REPEATABLE READ');
sql($primary, 'DELETE FROM few WHERE key = 1; REINDEX INDEX later');
catch_up($primary, $standby);
is($session->('SELECT key FROM few WHERE key = 1'), "1\n", 'an old snapshot finds a row that REINDEX has dropped');

# Pruning would conflict with the snapshot, so the row dies while an earlier rebuild is held up.
sql($primary, 'BEGIN; INSERT INTO few SELECT generate_series(-100, -1); ROLLBACK');
my $deleter = open_session($primary, 'BEGIN; DELETE FROM few WHERE key = 5');
my $holder = open_session($primary, 'BEGIN; LOCK pg_collation');
my $vacuum = start_blocked($primary, 'VACUUM (TRUNCATE false, PARALLEL 0) few');
catch_up($primary, $standby);
$session = open_session($standby, 'BEGIN ISOLATION LEVEL REPEATABLE READ');
$deleter->('COMMIT');
$holder->('');
$vacuum->finish;
catch_up($primary, $standby);
is($session->('SELECT key FROM few WHERE key = 5'), "5\n", 'an old snapshot finds a row that a rebuild has dropped');
unlike(sql($standby, 'EXPLAIN (ANALYZE) SELECT key FROM few WHERE key = 5'), qr/lossy/,
	'a new snapshot reads no page for it');

$primary->stop('immediate');
$standby->promote;
sql_is($standby, q{
	INSERT INTO items (slot) SELECT generate_series(1, 3000);
	DELETE FROM items WHERE slot % 2 = 0;
	VACUUM items;
	SELECT bloom_verify('known');
}, 0, 'a promoted standby grows and rebuilds the index');

# With checksums, the server itself notices these.
my $page = sql($standby, 'SHOW block_size');
for my $case ([ 'metapage', 0 ], [ 'directory', 1 ], [ 'filter', 2 ])
{
	my ($name, $number) = @$case;

	sql($standby, 'REINDEX INDEX later');
	overwrite($standby, 'later', $number * $page + 24, "\xA5" x 40);
	sql_fails($standby, 'SELECT * FROM few WHERE key = 2', qr/(is damaged\nHINT: .*REINDEX|invalid page)/,
		"a damaged $name fails a scan");
	sql_fails($standby, 'INSERT INTO few VALUES (11)', qr/(is damaged|invalid page)/, "a damaged $name fails an insert");
}

for my $case ([ 'control page', 1 ], [ 'page', 2 ])
{
	my ($name, $number) = @$case;

	sql($standby, 'REINDEX INDEX noted');
	overwrite($standby, 'noted', $number * $page + 24, "\xA5" x 40);
	sql_fails($standby, "SELECT FROM notes WHERE note LIKE '%wanted%'", qr/(is damaged|invalid page)/,
		"a damaged $name of the inbox fails a scan");
	sql_fails($standby, "INSERT INTO notes VALUES ('wanted')", qr/(is damaged|invalid page)/, 'and an insert');
}

# Anti-wraparound depends on VACUUM, which needs nothing from this index.
sql($standby, 'REINDEX INDEX later; CREATE INDEX ON few (key); CREATE INDEX ON few ((-key))');
overwrite($standby, 'later', $page + 24, "\xA5" x 40);
my ($status, undef, $warnings) = $standby->psql('postgres', 'DELETE FROM few WHERE key < 4; VACUUM (PARALLEL 0) few');
is($status, 0, 'a damaged directory does not stop VACUUM');
like($warnings, qr/WARNING: +could not rebuild index "later"/, 'VACUUM warns of it');
($status) = $standby->psql('postgres', 'DELETE FROM few; SET min_parallel_index_scan_size = 0; VACUUM (PARALLEL 1) few');
is($status, 0, 'nor does it stop a parallel VACUUM');

# The directory can reuse a retired page under a reader, who must not take it for a filter.
# Its second page starts with segment 35, and generation 35 is that of segment 34.
SKIP:
{
	skip 'this needs pages of 8 kB in files of 1 GB', 2
	  if $page != 8192 || sql($standby, 'SHOW segment_size') ne '1GB';

	sql($standby, q{
		CREATE TABLE sparse (key int) WITH (autovacuum_enabled = off);
		CREATE INDEX far ON sparse USING bloomskip (key);
	});
	my ($table, $index) =
	  map { $standby->data_dir . '/' . sql($standby, "SELECT pg_relation_filepath('$_')") } qw(sparse far);
	for my $segment (34, 35)
	{
		$standby->stop;
		append_to_file("$table.1", '');
		truncate $table, 2**30 or die "$table: $!";
		truncate "$table.1", ($segment * 4096 + 1) * $page - 2**30 or die "$table.1: $!";
		$standby->start;
		sql($standby, "INSERT INTO sparse VALUES ($segment)");
	}
	sql_is($standby, 'SELECT ctid FROM sparse WHERE key IN (34, 35)', "(139264,1)\n(143360,1)",
		'the directory grows past its first page');
	sql($standby, 'CHECKPOINT');
	overwrite($standby, 'far', 2 * $page, substr(slurp_file($index), 3 * $page, $page));
	sql_fails($standby, 'SELECT key FROM sparse WHERE key = 34', qr/(is damaged|invalid page)/,
		'a page of the directory does not pass for one of a filter');
}

done_testing();
