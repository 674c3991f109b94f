# Filters with every combination of growth, removal and expiry, against an exact record.
# No key that was added, and has been neither removed nor outlived, may test false.

use strict;
use warnings FATAL => 'all';

use FilterTest;
use Test::More;

# Jumps of the clock must not look like timeouts.
set_clock(0);
my $primary = start_primary('primary', 'jit = off', 'wal_sender_timeout = 0',
	'wal_receiver_timeout = 0', 'max_standby_streaming_delay = -1', 'max_prepared_transactions = 1');

# The rate is high, so that removals often meet false positives. Keys come again and again.
sql($primary, q{
	CREATE TABLE kinds AS
	SELECT row_number() OVER () AS number,
		concat_ws('_', 'filter', grows, removes, expires) AS filter,
		grows IS NOT NULL AS grows, removes IS NOT NULL AS removes, expires IS NOT NULL AS expires
	FROM unnest('{NULL,grows}'::text[]) grows, unnest('{NULL,removes}'::text[]) removes,
		unnest('{NULL,expires}'::text[]) expires;
	SELECT bloom_reserve(filter, CASE WHEN grows THEN 40 ELSE 4000 END, 0.2, removable => removes,
		ttl => CASE WHEN expires THEN interval '4 days' END, expansion => 2 * grows::int)
	FROM kinds;

	CREATE TABLE held (filter text, key int, until timestamptz);
	CREATE INDEX ON held (filter);
	CREATE TABLE removals (filter text, done boolean);

	CREATE PROCEDURE add_some(kind int, count int, only_new boolean) LANGUAGE sql AS $$
		INSERT INTO held
		SELECT filter, key, CASE WHEN expires THEN now() + interval '4 days' ELSE 'infinity' END
		FROM kinds,
			(SELECT array_agg((random() * 20000)::int) AS keys FROM generate_series(1, count)) chosen,
			unnest(keys, CASE WHEN only_new THEN bloom_add_new_all(filter, keys)
				ELSE bloom_add_all(filter, keys) END) answer(key, is_new)
		WHERE number = kind AND (is_new OR NOT only_new)
	$$;

	-- A key stays in the record if its removal returns false. If it returns true, the oldest add
	-- is undone, so the filter keeps the key at least as long as the record does.
	CREATE PROCEDURE remove_some(kind int, count int) LANGUAGE sql AS $$
		WITH chosen AS MATERIALIZED (
			SELECT held.ctid, filter, key FROM held JOIN kinds USING (filter)
			WHERE number = kind AND removes AND until > now()
			ORDER BY random() LIMIT count FOR UPDATE OF held SKIP LOCKED),
		batch AS (SELECT filter, array_agg(ctid) AS places, array_agg(key) AS keys FROM chosen GROUP BY filter),
		answers AS MATERIALIZED (
			SELECT filter, place, done FROM batch, unnest(places, bloom_remove_all(filter, keys)) a(place, done)),
		gone AS (DELETE FROM held WHERE ctid = ANY (ARRAY(SELECT place FROM answers WHERE done)))
		INSERT INTO removals SELECT filter, done FROM answers
	$$;

	CREATE VIEW report AS
	SELECT filter, bool_and(bloom_contains(filter, key)) AND
		true = ALL (bloom_contains_each(filter, array_agg(key))) AS is_sound
	FROM held WHERE until > now() GROUP BY filter;
});
my $standby = start_standby('standby', $primary);

# Dividing by zero is how a reader reports a false negative.
my @traffic = map { "\\set kind random(1, 8)\n$_" } (
	'CALL add_some(:kind, 1, random() < 0.5)',
	'CALL add_some(:kind, 40, false)',
	'CALL add_some(:kind, 40, true)',
	'CALL remove_some(:kind, 1)',
	'CALL remove_some(:kind, 20)',
	"BEGIN;\nCALL add_some(:kind, 200, false);\nROLLBACK;",
	"BEGIN;\nCALL remove_some(:kind, 20);\nROLLBACK;",
	q{
		SELECT 1 / bloom_contains_all(filter, array_agg(key))::int FROM held JOIN kinds USING (filter)
		WHERE number = :kind AND until > now() GROUP BY filter
	});

sub has_every_key
{
	my ($node, $name) = @_;
	local $Test::Builder::Level = $Test::Builder::Level + 1;

	return sql_is($node, 'SELECT count(*), array_agg(filter) FILTER (WHERE NOT is_sound) FROM report',
		'8|', $name);
}

# Each day starts earlier than the last, so keys are checked in the last hours of their ttl.
for my $day (0 .. 7)
{
	set_clock($day, 23 - $day);
	run_clients($primary, 5, 60, "day $day: no deadlock, and no reader misses a key", @traffic);
	has_every_key($primary, "day $day: the primary has every key") if $day >= 4;
	next if $day != 5;

	# Preparing writes the rows of a transaction that never commits.
	sql($primary, join '', 'BEGIN;',
		(map { "CALL add_some($_, 500, false); CALL remove_some($_, 100);" } 1 .. 8),
		q{PREPARE TRANSACTION 'doomed'});
	crash($primary);
	sql($primary, q{ROLLBACK PREPARED 'doomed'});
	has_every_key($primary, 'a crash loses no key');
	$standby->restart;
}
catch_up($primary, $standby);
has_every_key($standby, 'the standby has every key');

sql_is($primary, q{SELECT count(*) FROM kinds, bloom_info(filter) WHERE grows AND NOT removes AND layers > 2},
	'2', 'the filters that can add layers did');
sql_is($primary, q{
	SELECT (SELECT count(*) > 4 FROM filter_grows_removes), (SELECT count(*) > 4 FROM filter_grows_removes_expires)
}, 't|t', 'the lists split their rows');
sql_is($primary, q{
	SELECT bool_and(bloom_count(filter, key) = times)
	FROM (SELECT filter, key, count(*) AS times FROM held GROUP BY filter, key) exact
	WHERE filter = 'filter_grows_removes'
}, 't', 'a list counts exactly');
sql_is($primary, 'SELECT count(DISTINCT filter) FROM removals WHERE done', '4', 'keys were removed');
sql_is($primary, 'SELECT bool_and(done) FROM removals JOIN kinds USING (filter) WHERE grows OR NOT expires',
	't', 'in a list or without expiry, every removal finds its key');
sql_is($primary, 'SELECT count(DISTINCT filter) FROM held WHERE NOT bloom_contains(filter, key)',
	'4', 'keys expired');

done_testing();
