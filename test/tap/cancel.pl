# Long builds can be cancelled, and leave nothing half done.
#
# Nothing here depends on timing. A statement cancels itself just before the work in
# question, and divides by zero just after it, so the error tells whether the work
# looked for interrupts.

use strict;
use warnings FATAL => 'all';

use FilterTest;
use Test::More;

my $node = start_primary('primary', 'autovacuum = off', 'jit = off');
my $cancelled = qr/canceling statement due to user request/;

# Declared immutable, it can be part of an index.
sql($node, q{
	CREATE FUNCTION cancel(integer) RETURNS boolean LANGUAGE internal IMMUTABLE STRICT AS 'pg_cancel_backend';
	CREATE TABLE keys AS SELECT generate_series(1, 100000) AS key;
	CREATE VIEW batch AS SELECT array_agg(key) AS keys FROM keys;
});

# In CALL, <x> is the argument whose evaluation cancels the statement.
sub call_fails
{
	my ($call, $from, $error) = @_;
	my $armed = $call =~ s/<(\w+)>/CASE WHEN cancel(pg_backend_pid()) THEN $1 END/r;

	return sql_fails($node, "SELECT ($armed IS NULL)::int / 0 FROM (SELECT $from FROM batch OFFSET 0) ready",
		$error // $cancelled, $call);
}

# The statement is cancelled after the last row.
sub final_step_fails
{
	my ($call, $error) = @_;

	return sql_fails($node, qq{
		SELECT ($call IS NULL)::int / 0
		FROM (TABLE keys UNION ALL SELECT 0 WHERE NOT cancel(pg_backend_pid())) keys
	}, $error // $cancelled, "the last step of $call");
}

# The method can tell: these don't look.
call_fails('cardinality(<keys>)', 'keys', qr/division by zero/);
final_step_fails('array_agg(key)', qr/division by zero/);

for my $X (qw(cbf bf cf))
{
	my $large = "${X}_add_all(${X}_empty(1e7), keys)";

	final_step_fails("${X}_agg(key)");

	# The capacity is computed at the first row, so the rest of the scan must notice.
	sql_fails($node, qq{
		SELECT (${X}_agg(key, (SELECT 1e6 WHERE cancel(pg_backend_pid()))) IS NULL)::int / 0 FROM keys
	}, $cancelled, "a BloomAggregate for ${X}_agg");
	call_fails("${X}_add_all(f, <keys>)", "${X}_empty(1e6) AS f, keys");
	call_fails("${X}_contains_each(f, <keys>)", "$large AS f, keys");
	call_fails("${X}_union(a, <b>)", "$large AS a, $large AS b");
	next if $X eq 'cf';
	call_fails("${X}_intersect(a, <b>)", "$large AS a, $large AS b");
	call_fails("${X}_shrink(<f>)", "$large AS f");
}
call_fails('cbf_subtract(f, <f>)', 'cbf_add_all(cbf_empty(1e7), keys) AS f');

# These would run for days. The session goes on after each.
for my $call ('cbf_agg(key, 1e6)', 'cf_agg(key % 1000)', 'bf_union_agg(bf_add(bf_empty(1e6), key))')
{
	my (undef, $stdout, $stderr) = $node->psql('postgres', qq{
		BEGIN;
		SET LOCAL statement_timeout = '50ms';
		SELECT $call FROM (SELECT generate_series(1, 1e13::bigint) AS key) endless;
		ROLLBACK;
		SELECT $call @> 7 FROM generate_series(1, 10) key;
	}, on_error_stop => 0);

	like("$stderr $stdout", qr/statement timeout t$/, "$call times out, and then works");
}

# Named filters
sql($node, q{SELECT cbf_reserve('named', 1e6), bloom_add('named', 0)});
call_fails(q{bloom_add_all('named', <keys>)}, 'keys');
call_fails(q{bloom_merge('named', <f>)}, 'cbf_add_all(cbf_empty(1e6), keys) AS f');
sql_is($node, q{SELECT cbf_snapshot('named') = cbf_add(cbf_empty(1e6), 0)}, 't', 'the named filter is as it was');

# A commit is cancelled as it inserts a filter's first row of keys, and has many more to write.
for my $options ('expansion => 0', 'removable => true', q{ttl => interval '1 day'})
{
	my (undef, $stdout, $stderr) = $node->psql('postgres', qq{
		SELECT FROM bloom_reserve('large', 1e5, $options);
		SELECT pg_backend_pid() AS pid \\gset
		CREATE INDEX alarm ON large (bloom_row) WHERE cancel(CASE WHEN bloom_row >= 0 THEN :pid END);
		BEGIN;
		SELECT FROM batch, bloom_add('named', 1) one, bloom_add_all('large', keys) many;
		COMMIT;
		DROP INDEX alarm;
		SELECT count(*), bloom_contains('named', 1), bloom_add('large', 1) FROM large;
		SELECT bloom_contains_each('large', ARRAY[1, 2]);
		DROP TABLE large;
	}, on_error_stop => 0);

	like($stderr, qr/:7: ERROR: +$cancelled/, "a large commit with $options");
	is($stdout, "0|f|t\n{t,f}", 'it leaves nothing, and the session goes on');
}

# Indexes. The predicate cancels a build at the last row, if the session asks for that.
sql($node, q{
	CREATE FUNCTION setting(text, boolean) RETURNS text LANGUAGE internal IMMUTABLE
		AS 'show_config_by_name_missing_ok';
});
my $armed = q{SELECT set_config('test.victim', pg_backend_pid()::text, false);};
my $index = q{known ON keys USING bloomfilter (key) WITH (capacity = 1e7)
	WHERE cancel(CASE key WHEN 100000 THEN setting('test.victim', true)::int END) IS NOT FALSE};
my $state = q{SELECT ready, bloom_contains('known', 1), bloom_contains('known', 0) FROM bloom_info('known')};
my $size = q{SELECT pg_relation_size('known')};

# A concurrent build leaves its file, which shows how far it got.
sql_fails($node, "$armed CREATE INDEX CONCURRENTLY $index", $cancelled, 'a concurrent build');
sql_is($node, $state, 'f|t|t', 'what it left denies no key');
my $stopped = sql($node, $size);
sql_is($node, "REINDEX INDEX known; $state", 't|t|f', 'REINDEX finishes it');
cmp_ok($stopped, '<', sql($node, $size) / 20, 'it had stopped before writing most of its pages');

sql_fails($node, "$armed REINDEX INDEX known", $cancelled, 'REINDEX');
sql_is($node, $state, 't|t|f', 'the old index still answers');

done_testing();
