# Keys expire as the server's clock is moved. Every ttl is four days, so a period is a day.

use strict;
use warnings FATAL => 'all';

use FilterTest;
use List::Util 'max';
use Test::More;

set_clock(0);
my $node = start_primary('primary', 'autovacuum = off', 'jit = off');

sql($node, q{
	CREATE FUNCTION keys(low int, high int) RETURNS int[] LANGUAGE sql
		RETURN ARRAY(SELECT generate_series(low, high));
	CREATE FUNCTION trues(answers boolean[]) RETURNS int LANGUAGE sql
		RETURN cardinality(array_positions(answers, true));
});

# Makes the filter "seen" anew on day 0.
sub start_over
{
	my ($arguments) = @_;

	set_clock(0);
	sql($node, qq{
		SET client_min_messages = warning;
		DROP TABLE IF EXISTS seen;
		SELECT bloom_reserve('seen', $arguments, key_type => 'int', ttl => '4 days');
	});
	return;
}

sub on_day_is
{
	my ($day, $hour, $list, $expected, $name) = @_;
	local $Test::Builder::Level = $Test::Builder::Level + 1;

	set_clock($day, $hour);
	return sql_is($node, "SELECT $list", $expected, $name);
}

# The rate is so low that every answer is exact. Filters that grow do so here.
for my $kind ('2000, 1e-9, expansion => 0', '2000, 1e-9, expansion => 0, removable => true',
	'40, 1e-9', '40, 1e-9, removable => true')
{
	my $held = q{trues(bloom_contains_each('seen', keys(1, 800))), bloom_contains('seen', 1)};

	start_over($kind);
	sql($node, q{SELECT bloom_add_all('seen', keys(1, 400))});
	on_day_is(0, 23.9, q{trues(bloom_add_all('seen', keys(301, 800)))}, '400', "$kind: keys are new once");
	on_day_is(2, 0,
		q{trues(bloom_add_all('seen', keys(1, 100))), trues(bloom_add_new_all('seen', keys(101, 300)))},
		'0|0', "$kind: they are known in a later period");
	on_day_is(4, 23.9, $held, '800|t', "$kind: they last their ttl");
	on_day_is(5, 0, $held, '100|t', "$kind: at 1.25 ttl, only those that bloom_add renewed are left");
	on_day_is(7, 0, $held, '0|f', "$kind: those go too");
	on_day_is(10, 0, q{trues(bloom_add_new_all('seen', keys(1, 500)))}, '500', "$kind: they are new again");
	on_day_is(10, 0, $held, '500|t', "$kind: a slot that is reused brings none back");

	# Day 5 shares its slot with day 10.
	on_day_is(5, 0, q{trues(bloom_add_all('seen', keys(401, 800)))}, '300', "$kind: the clock steps back");
	on_day_is(9, 0, $held, '800|t', "$kind: keys from before and after the step last their ttl");
	on_day_is(14, 0, q{bloom_contains_all('seen', keys(1, 500))}, 't', "$kind: the step shortens no life");
	on_day_is(15, 0, $held, '0|f', "$kind: they all go in the end");
}

# The time of a statement stands still while its procedure runs.
start_over('100, 1e-9');
my $unlock = open_session($node, 'SELECT pg_advisory_lock(1)');
my $procedure = start_blocked($node, q{
	DO $$ BEGIN
		PERFORM bloom_add('seen', 1), pg_advisory_lock(1);
		PERFORM bloom_add('seen', 2);
		CREATE TABLE inside AS SELECT bloom_contains_each('seen', keys(1, 2));
	END $$
});
set_clock(6);
$unlock->('');
$procedure->finish;
sql_is($node, 'TABLE inside', '{f,t}', 'keys expire while a procedure runs');
on_day_is(10, 0, q{bloom_contains('seen', 2)}, 't', 'a key that it adds late lasts its ttl');

# Steady traffic, at the capacity and far above it.
for my $kind ('8000, expansion => 0', '8000, removable => true', '80')
{
	my (@rates, @sizes);

	start_over($kind);
	for my $day (0 .. 15)
	{
		set_clock($day);
		(undef, $rates[$day], $sizes[$day]) = split /\n/, sql($node, qq{
			SELECT trues(bloom_add_all('seen', keys(2000 * $day + 1, 2000 * $day + 2000)));
			VACUUM seen;
			SELECT trues(bloom_contains_each('seen', keys(-10000, -1))) / 10000::float8;
			SELECT pg_total_relation_size('seen');
		});
	}
	note "rates: @rates; sizes: @sizes";
	cmp_ok(max(@rates), '<=', 0.01, "$kind: the error rate holds under steady expiry");
	cmp_ok($sizes[15], '<=', 1.2 * $sizes[7], "$kind: the size levels off");
}

# Single adds alone give back what a burst took.
my $later_rows = 'SELECT count(*) FROM seen WHERE bloom_row >= 2 ^ 50';
my $trickle = q{DO $$ BEGIN FOR n IN 1 .. 600 LOOP PERFORM bloom_add('seen', -n); COMMIT; END LOOP; END $$};
start_over('4000, 1e-6');
sql($node, q{SELECT bloom_add_all('seen', keys(1, 8000))});
my $burst = sql($node, $later_rows);
cmp_ok($burst, '>', 100, 'a burst takes rows in later layers');
set_clock(4, 23.9);
sql($node, $trickle);
sql_is($node, $later_rows, $burst, 'they stay while its keys live');
set_clock(5);
sql($node, $trickle);
sql_is($node, $later_rows, '0', 'they are deleted afterwards');

# A list gives back rows too, as adds come to them.
start_over('100, removable => true');
sql($node, q{SELECT bloom_add_all('seen', keys(1, 8000))});
cmp_ok(sql($node, 'SELECT count(*) FROM seen'), '>', 100, 'a burst splits the rows of a list');
set_clock(5);
sql($node, $trickle);
cmp_ok(sql($node, 'SELECT count(*) FROM seen'), '<', 30, 'they are joined afterwards');
sql_is($node, q{SELECT trues(bloom_contains_each('seen', keys(-600, 8000)))}, '600', 'the live keys stay');

# A list knows each add, and a removal takes the oldest.
start_over('100, removable => true');
sql($node, q{SELECT bloom_add_all('seen', keys(1, 3))});
on_day_is(1, 0, q{bloom_add_all('seen', keys(1, 3))}, '{f,f,f}', 'keys are renewed');
on_day_is(1, 0, q{bloom_remove_all('seen', '{1,1,1,2}')}, '{t,t,f,t}', 'a renewed key is removed as often as it was added');
on_day_is(4, 0, q{bloom_count('seen', 1), bloom_count('seen', 2), bloom_count('seen', 3)}, '0|1|2', 'counts span periods');
on_day_is(5, 0, q{bloom_count('seen', 2), bloom_count('seen', 3)}, '1|1', 'the later add is the one that was left');
on_day_is(6, 0, q{bloom_count('seen', 2), bloom_remove('seen', 3)}, '0|f', 'it expires in its turn');

start_over('1000, removable => true');
sql($node, q{SELECT bloom_add_all('seen', keys(1, 10000))});
on_day_is(5, 0, q{trues(bloom_add_all('seen', keys(10001, 20000)))}, '10000', 'new keys follow expired ones');
on_day_is(5, 0, q{trues(bloom_remove_all('seen', keys(1, 10000)))}, '0', 'no expired key is removed');
on_day_is(5, 0, q{trues(bloom_contains_each('seen', keys(1, 20000)))}, '10000', 'and no live one is harmed');

# Pending changes keep the time of their calls.
for my $kind ('100, removable => true', '100, 1e-9, removable => true, expansion => 0')
{
	start_over($kind);
	sql($node, q{SELECT bloom_add('seen', 1)});
	set_clock(4);
	my $finish = open_session($node, q{BEGIN; SELECT bloom_remove('seen', 1), bloom_add('seen', 2)});
	set_clock(5);
	$finish->(q{SELECT bloom_add('seen', 1); COMMIT});
	on_day_is(8, 0, q{bloom_contains_each('seen', keys(1, 2))}, '{t,t}', "$kind: a late removal takes no later add");
	on_day_is(9, 0, q{bloom_contains_each('seen', keys(1, 2))}, '{t,f}', "$kind: an add's time runs from its call");
}

# In cells, either sighting of a key could be a false positive.
start_over('100, 1e-9, removable => true, expansion => 0');
sql($node, q{SELECT bloom_add_all('seen', keys(1, 2))});
on_day_is(1, 0, q{bloom_add('seen', 1), bloom_remove_all('seen', keys(1, 2))},
	'f|{f,t}', 'a key that is in two periods is not removed');
on_day_is(1, 0, q{bloom_count('seen', 1), bloom_count('seen', 2)}, '2|0', 'both periods keep it');
on_day_is(5, 0, q{bloom_remove('seen', 1)}, 't', 'it is removed when one has expired');
on_day_is(5, 0, q{bloom_contains('seen', 1)}, 'f', 'it is gone then');

# Runs a call on one day, and has it wait for a transaction that makes another. Gives both answers.
sub race
{
	my ($first_day, $first, $second_day, $second, $end) = @_;

	sql($node, 'CREATE TABLE answers (turn int, answer boolean)');
	set_clock($first_day);
	my $finish = open_session($node, "BEGIN; INSERT INTO answers SELECT 1, $first");
	set_clock($second_day);
	my $waiter = start_blocked($node, "INSERT INTO answers SELECT 2, $second");
	$finish->($end);
	$waiter->finish;
	return sql($node, 'SELECT array_agg(answer ORDER BY turn) FROM answers; DROP TABLE answers');
}

# The removal finds the key of day 0, and is written after day 5's has taken its place.
for my $kind ('100, removable => true', '100, 1e-9, removable => true, expansion => 0')
{
	start_over($kind);
	sql($node, q{SELECT bloom_add('seen', 1)});
	set_clock(4);
	my $finish = open_session($node, q{BEGIN; SELECT bloom_remove('seen', 1)});
	on_day_is(5, 0, q{bloom_add('seen', 2)}, 't', "$kind: the slot is renewed");
	set_clock(4);
	$finish->('COMMIT');
	on_day_is(5, 0, q{bloom_contains_each('seen', keys(1, 2))}, '{f,t}', "$kind: the key of the later period stays");
}

# A removal that waits for an add of its key still takes the oldest.
start_over('100, removable => true');
sql($node, q{SELECT bloom_add('seen', 1)});
is(race(5, q{bloom_add('seen', 1)}, 4, q{bloom_remove('seen', 1)}, 'COMMIT'), '{t,t}', 'a removal waits for an add');
on_day_is(5, 0, q{bloom_count('seen', 1)}, '1', 'and leaves that one');

# The two write different slices. Where the run is closed, one puts the key in another row.
for my $crowd (0, 500)
{
	my $run = $crowd ? 'closed' : 'open';

	start_over('40, 1e-9');
	sql($node, "SELECT bloom_add_all('seen', keys(-$crowd, 0))");
	sql_is($node, q{SELECT layers > 2 FROM bloom_info('seen')}, $crowd ? 't' : 'f', "the run is $run");

	my $key = 0;
	for my $function ('bloom_add', 'bloom_add_new')
	{
		for my $case ([ 0, 1, 'COMMIT', '{t,f}' ], [ 1, 0, 'COMMIT', '{t,f}' ], [ 0, 1, 'ROLLBACK', '{t}' ])
		{
			my ($first_day, $second_day, $end, $answers) = @$case;
			my $call = "$function('seen', " . ++$key . ')';

			is(race($first_day, $call, $second_day, $call, $end),
				$answers, "$run run: $function on days $first_day and $second_day, $end: new once");
		}
	}
	on_day_is(4, 0, "bloom_contains_all('seen', keys(1, $key))", 't', "$run run: the keys are held");
}

done_testing();
