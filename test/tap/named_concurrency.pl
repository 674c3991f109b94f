# Many connections change named filters, and record what they did in exact tables.

use strict;
use warnings FATAL => 'all';

use FilterTest;
use Test::More;

my $node = start_primary('primary');

# The filters are small so that writers collide. No 8-bit counter fills here.
sql($node, q{
	SELECT cbf_reserve(name, 4000, counter_bits => 8) FROM unnest('{counting,serial}'::text[]) name;
	CREATE TABLE held (id serial PRIMARY KEY, key int);
	CREATE TABLE removals (found boolean);

	CREATE FUNCTION random_keys(count int, highest int) RETURNS int[] LANGUAGE sql AS $$
		SELECT array_agg(ceil(random() * highest)::int) FROM generate_series(1, count)
	$$;
	CREATE FUNCTION hold(count int) RETURNS int[] LANGUAGE sql AS $$
		WITH added AS (INSERT INTO held (key) SELECT unnest(random_keys(count, 4000)) RETURNING key)
		SELECT array_agg(key) FROM added
	$$;
	CREATE FUNCTION let_go(count int) RETURNS int[] LANGUAGE sql AS $$
		WITH chosen AS MATERIALIZED (SELECT id FROM held LIMIT count FOR UPDATE SKIP LOCKED),
			gone AS (DELETE FROM held WHERE id IN (TABLE chosen) RETURNING key)
		SELECT array_agg(key) FROM gone
	$$;
});

my @traffic = (
	q{SELECT bloom_add('counting', (hold(1))[1])},
	q{SELECT bloom_add_all('counting', hold(30))},
	q{INSERT INTO removals SELECT bloom_remove('counting', (let_go(1))[1])},
	q{INSERT INTO removals SELECT unnest(bloom_remove_all('counting', let_go(20)))},
	"BEGIN;\nSELECT bloom_add_all('counting', hold(10));\nROLLBACK;");

sub check_counts
{
	my ($phase) = @_;

	sql_is($node, 'SELECT bool_and(found) FROM removals', 't', "$phase: every removal finds its key");
	sql_is($node, q{
		SELECT bool_and(bloom_count('counting', key) >= times)
		FROM (SELECT key, count(*) AS times FROM held GROUP BY key) exact
	}, 't', "$phase: no count is too low");
	sql($node, q{
		SELECT bloom_clear('serial');
		SELECT bloom_add_all('serial', array_agg(key)) FROM held;
	});
	sql_is($node, q{SELECT cbf_snapshot('counting') = cbf_snapshot('serial')},
		't', "$phase: every counter is as one connection would have left it");
	return;
}

run_clients($node, 6, 400, 'adds and removals do not deadlock', @traffic);
check_counts('traffic');

# Dividing by zero is how a reader reports a false negative.
run_clients($node, 6, 80, 'readers miss no key while the filter is rebuilt', @traffic,
	q{SELECT 1 / (count(*) = 0)::int FROM held WHERE id % 16 = 0 AND NOT bloom_contains('counting', key)},
	q{
		BEGIN;
		SELECT bloom_clear('counting');
		SELECT cardinality(bloom_add_all('counting', array_agg(key))) FROM held;
		COMMIT;
	});
check_counts('rebuilds');

# The range of keys widens as the run goes on, so clients keep racing for the newest.
for my $kind ('bf', 'cbf')
{
	my $capacity = $kind eq 'bf' ? 100 : 20000;

	sql($node, qq{
		SELECT ${kind}_reserve('seen', $capacity);
		CREATE TABLE answers (key int, is_new boolean);
		CREATE SEQUENCE tick;
		CREATE FUNCTION recent_keys(count int) RETURNS int[] LANGUAGE sql AS \$\$
			SELECT array_agg(8 * t::int + key) FROM nextval('tick') t, unnest(random_keys(count, 60)) key
		\$\$;
	});
	run_clients($node, 6, 400, "$kind: racing adds do not deadlock",
		q{INSERT INTO answers SELECT keys[1], bloom_add('seen', keys[1]) FROM recent_keys(1) keys},
		q{INSERT INTO answers SELECT a.* FROM recent_keys(40) keys, unnest(keys, bloom_add_all('seen', keys)) a});

	sql_is($node, q{SELECT bool_and(bloom_contains('seen', key)) FROM answers},
		't', "$kind: no key is lost");
	sql_is($node, 'SELECT count(*) - count(DISTINCT key) FROM answers WHERE is_new',
		'0', "$kind: no key is new twice");
	cmp_ok(sql($node, 'SELECT count(*) FILTER (WHERE is_new)::float8 / count(DISTINCT key) FROM answers'),
		'>', 0.98, "$kind: nearly every key is new once");
	cmp_ok(sql($node, q{SELECT avg(bloom_contains('seen', -n)::int) FROM generate_series(1, 100000) n}),
		'<', 0.011, "$kind: the error rate holds");
	cmp_ok(sql($node, q{SELECT layers FROM bloom_info('seen')}), '>', 4, 'bf: the filter grew')
	  if $kind eq 'bf';
	sql($node, 'DROP TABLE seen, answers; DROP SEQUENCE tick; DROP FUNCTION recent_keys');
}

done_testing();
