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
my %reserve = (
	bf => q{bf_reserve('seen', 100)},
	cbf => q{cbf_reserve('seen', 20000)},
	list => q{bloom_reserve('seen', 100, removable => true)},
	ttl => q{bloom_reserve('seen', 100, ttl => interval '1 day')});

for my $kind (sort keys %reserve)
{
	sql($node, qq{
		SELECT $reserve{$kind};
		CREATE TABLE answers (key int, is_new boolean);
		CREATE SEQUENCE tick;
		CREATE FUNCTION recent_keys(count int) RETURNS int[] LANGUAGE sql AS \$\$
			SELECT array_agg(8 * t::int + key) FROM nextval('tick') t, unnest(random_keys(count, 60)) key
		\$\$;
	});
	run_clients($node, 6, 150, "$kind: racing adds do not deadlock",
		q{INSERT INTO answers SELECT keys[1], bloom_add('seen', keys[1]) FROM recent_keys(1) keys},
		q{INSERT INTO answers SELECT a.* FROM recent_keys(40) keys, unnest(keys, bloom_add_all('seen', keys)) a}, q{
			BEGIN ISOLATION LEVEL REPEATABLE READ;
			DO $$ BEGIN
				INSERT INTO answers SELECT a.* FROM recent_keys(3) keys, unnest(keys, bloom_add_all('seen', keys)) a;
			EXCEPTION WHEN serialization_failure THEN
			END $$;
			COMMIT;
		});

	sql_is($node, q{SELECT bool_and(bloom_contains('seen', key)) FROM answers},
		't', "$kind: no key is lost");
	sql_is($node, 'SELECT count(*) - count(DISTINCT key) FROM answers WHERE is_new',
		'0', "$kind: no key is new twice");
	cmp_ok(sql($node, 'SELECT count(*) FILTER (WHERE is_new)::float8 / count(DISTINCT key) FROM answers'),
		'>', 0.98, "$kind: nearly every key is new once");
	cmp_ok(sql($node, q{SELECT avg(found::int) FROM unnest(bloom_contains_each('seen', ARRAY(SELECT generate_series(-100000, -1)))) found}),
		'<', 0.011, "$kind: the error rate holds");
	cmp_ok(sql($node, q{SELECT layers FROM bloom_info('seen')}), '>', 4, 'bf: the filter grew')
	  if $kind eq 'bf';
	sql($node, 'DROP TABLE seen, answers; DROP SEQUENCE tick; DROP FUNCTION recent_keys');
}

# Clients put in and take out the same few keys, so each key's true answers must alternate.
sql($node, q{
	SELECT bloom_reserve('list', removable => true), cbf_reserve('cells', 1e5);
	CREATE TABLE turns (filter text, key int, change int);
});
for my $filter ('list', 'cells')
{
	run_clients($node, 6, 100, "$filter: racing adds and removals do not deadlock", map { qq{
		INSERT INTO turns SELECT '$filter', key, $_->[1]
		FROM random_keys(3, 8) keys, unnest(keys, bloom_$_->[0]_all('$filter', keys)) a(key, done) WHERE done
	} } [ 'add_new', 1 ], [ 'remove', -1 ]);
	sql_is($node, qq{
		SELECT count(*) FROM (SELECT key, sum(change) FROM turns WHERE filter = '$filter' GROUP BY key) net
		WHERE sum IN (0, 1) AND sum = bloom_count('$filter', key)
	}, '8', "$filter: no key is added or removed twice in a row");
}

# Two calls with too many keys to claim run beside small ones, all with the same keys.
sql($node, q{
	SELECT bloom_reserve('wide', removable => true);
	CREATE TABLE news (keys int, is_large boolean);
	CREATE PROCEDURE take_part(is_large boolean) LANGUAGE plpgsql AS $$
	BEGIN
		LOOP
			INSERT INTO news SELECT cardinality(array_positions(bloom_add_all('wide', keys), true)), is_large
			FROM (SELECT CASE WHEN is_large THEN ARRAY(SELECT generate_series(1, 330000))
				ELSE random_keys(200, 330000) END AS keys) chosen;
			PERFORM pg_sleep(0.05);
			COMMIT;
			EXIT WHEN EXISTS (SELECT FROM news WHERE news.is_large);
		END LOOP;
	END $$;
});
run_clients($node, 5, 1, 'very large calls do not deadlock', 'CALL take_part(:client_id < 2)');
sql_is($node, 'SELECT sum(keys) FROM news', '330000', 'each of their keys is new once');

# Were these to find no room for a claim, they would claim all of "cells", and hold the last add off.
my $finish_load = open_session($node, q{
	BEGIN;
	SELECT count(bloom_add_all('list', ARRAY(SELECT generate_series(n * 240000 + 1, (n + 1) * 240000))))
	FROM generate_series(0, 1) n});
my $held_off = grep {
	my $finish = open_session($node, qq{
		BEGIN; SELECT count(bloom_add_all('cells', ARRAY(SELECT generate_series($_ * 9000, $_ * 9000 + 8999))))});
	my $status = $node->psql('postgres', qq{SET lock_timeout = '1ms'; SELECT bloom_add('cells', -$_)});

	$finish->('ROLLBACK');
	$status != 0;
} 1 .. 12;
is($held_off, 0, 'a transaction that uses up the claims leaves room for smaller ones');
$finish_load->('ROLLBACK');

done_testing();
