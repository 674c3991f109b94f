# Random transactions of many calls on several filters, against a table that is the truth.
# Each client has keys of its own, so none may deadlock, and only a serializable one may fail.

use strict;
use warnings FATAL => 'all';

use FilterTest;
use IPC::Run;
use PostgreSQL::Test::Utils;
use Test::More;

my $primary = start_primary('primary', 'jit = off', 'max_prepared_transactions = 10',
	'max_standby_streaming_delay = -1');
my @filters = qw(plain counting list expiring expiring_list);

# No 8-bit counter fills here. The table "held" has a row for each add that stands.
sql($primary, q{
	SELECT bloom_reserve('plain', 50), cbf_reserve('counting', 4000, counter_bits => 8),
		bloom_reserve('list', 50, removable => true), bloom_reserve('expiring', 50, ttl => interval '1 day'),
		bloom_reserve('expiring_list', 50, removable => true, ttl => interval '1 day');
	CREATE TABLE held (client int, filter text, key int);
	CREATE INDEX ON held (client, filter, key);

	-- No client removes this key, so there are always counters to compare.
	INSERT INTO held VALUES (0, 'counting', 0) RETURNING bloom_add(filter, key);

	CREATE FUNCTION random_keys(who int, count int) RETURNS int[] LANGUAGE sql AS $$
		SELECT array_agg(1000 * who + floor(random() * 1000)::int) FROM generate_series(1, count)
	$$;
	CREATE FUNCTION keys_of(who int, name text) RETURNS int[] STABLE LANGUAGE sql AS $$
		SELECT ARRAY(SELECT key FROM held WHERE client = who AND filter = name)
	$$;

	CREATE PROCEDURE add_some(who int, name text, count int, only_new boolean) LANGUAGE plpgsql AS $$
	DECLARE
		keys int[] = random_keys(who, count);
		old int[] = keys_of(who, name);
		answers boolean[] =
			CASE WHEN only_new THEN bloom_add_new_all(name, keys) ELSE bloom_add_all(name, keys) END;
	BEGIN
		FOR i IN 1 .. count LOOP
			IF keys[i] = ANY (old || keys[:i - 1]) THEN
				ASSERT NOT answers[i], name || ' calls an old key new';
			ELSE
				ASSERT answers[i] OR name !~ 'list', name || ' calls a new key old';
			END IF;
		END LOOP;
		INSERT INTO held
		SELECT who, name, key FROM unnest(keys, answers) a(key, is_new) WHERE is_new OR NOT only_new;
	END $$;

	CREATE PROCEDURE remove_some(who int, name text, count int) LANGUAGE plpgsql AS $$
	DECLARE
		keys int[];
	BEGIN
		WITH gone AS (
			DELETE FROM held WHERE ctid = ANY (ARRAY(
				SELECT ctid FROM held WHERE client = who AND filter = name ORDER BY random() LIMIT count))
			RETURNING key)
		SELECT ARRAY(TABLE gone) INTO keys;
		ASSERT true = ALL (bloom_remove_all(name, keys)), name || ' fails to remove a key';
		IF name ~ 'list' THEN
			keys = ARRAY(SELECT unnest(random_keys(who, 5)) EXCEPT SELECT unnest(keys_of(who, name)));
			ASSERT false = ALL (bloom_remove_all(name, keys)), name || ' removes a key that it lacks';
		END IF;
	END $$;

	CREATE PROCEDURE merge_some(who int, count int) LANGUAGE sql AS $$
		WITH added AS (INSERT INTO held SELECT who, 'counting', unnest(random_keys(who, count)) RETURNING key)
		SELECT bloom_merge('counting', cbf_agg_like(key, cbf_empty(4000, counter_bits => 8))) FROM added
	$$;
	CREATE PROCEDURE rebuild(name text) LANGUAGE sql AS $$
		SELECT bloom_clear(name);
		SELECT bloom_add_all(name, array_agg(key)) FROM held WHERE filter = name;
	$$;

	CREATE FUNCTION is_right(who int, name text) RETURNS boolean STABLE LANGUAGE sql AS $$
		SELECT true = ALL (bloom_contains_each(name, keys_of(who, name))) AND (name !~ 'list' OR (
			SELECT bool_and(bloom_count(name, key) = coalesce(times, 0))
			FROM generate_series(1000 * who, 1000 * who + 999) key LEFT JOIN (
				SELECT key, count(*) AS times FROM unnest(keys_of(who, name)) key GROUP BY key) exact USING (key)))
	$$;
	CREATE PROCEDURE compare(who int, name text) LANGUAGE plpgsql AS $$
	BEGIN
		ASSERT is_right(who, name), name || ' differs from the table';
	END $$;
});
my $standby = start_standby('standby', $primary);

srand 1;
sub pick { return $_[ rand @_ ]; }

# "removals" is the share of calls that remove keys, where the filter can.
sub random_call
{
	my ($client, $removals) = @_;
	my $filter = pick(@filters);

	return "CALL compare($client, '$filter');" if rand() < 0.08;
	return "CALL remove_some($client, '$filter', @{[ pick(1, 10, 200) ]});"
	  if $filter =~ /counting|list/ && rand() < $removals;
	return "CALL add_some($client, '$filter', @{[ pick(1, 10, 80) ]}, @{[ pick('true', 'false') ]});";
}

sub random_calls
{
	my ($client, $removals, $depth) = @_;

	return map {
		$depth < 3 && rand() < 0.25
		  ? ("SAVEPOINT s$depth;", random_calls($client, $removals, $depth + 1),
			pick("RELEASE s$depth;", "ROLLBACK TO s$depth;"))
		  : random_call($client, $removals)
	} 0 .. rand 4;
}

sub random_transaction
{
	my ($client, $level, %round) = @_;
	my @calls = random_calls($client, $round{removals}, 0);

	# These hold other writers off, so they would deadlock if several clients made them.
	unshift @calls, pick("CALL rebuild('@{[ pick(@filters) ]}');", 'CALL merge_some(1, 30);')
	  if $round{upkeep} && $client == 1;

	return join "\n", "BEGIN ISOLATION LEVEL $level;", @calls,
	  pick(('COMMIT;') x 4, 'ROLLBACK;',
		map { "PREPARE TRANSACTION '$client'; $_ PREPARED '$client';" } qw(COMMIT COMMIT ROLLBACK)), '';
}

# Starts a client for each of the levels.
sub start_round
{
	my (%round) = @_;
	my $dir = PostgreSQL::Test::Utils::tempdir();

	return map {
		my ($number, $level, $errors) = ($_, $round{levels}[ $_ - 1 ], '');

		append_to_file("$dir/$number", random_transaction($number, $level, %round)) for 1 .. $round{length};
		+{
			level => $level,
			errors => \$errors,
			psql => IPC::Run::start(
				[ 'psql', '-Xq', "--file=$dir/$number", $primary->connstr('postgres') ], '2>', \$errors)
		};
	} 1 .. @{ $round{levels} };
}

sub has_the_truth
{
	my ($node, $name) = @_;
	local $Test::Builder::Level = $Test::Builder::Level + 1;

	return sql_is($node, qq{
		SELECT array_agg(DISTINCT name) FILTER (WHERE NOT is_right(client, name)),
			cbf_snapshot('counting') = (SELECT cbf_add_all(cbf_empty(4000, counter_bits => 8), array_agg(key))
				FROM held WHERE filter = 'counting')
		FROM generate_series(1, 5) client, string_to_table('@filters', ' ') name
	}, '|t', $name);
}

sub run_round
{
	my ($name, %round) = @_;
	my $failure = qr/could not serialize|transaction is aborted|(savepoint|prepared).* does not exist/;
	my @errors;

	for my $client (start_round(%round))
	{
		$client->{psql}->finish or push @errors, ${ $client->{errors} };
		push @errors, grep { $client->{level} ne 'SERIALIZABLE' || !/$failure/ }
		  ${ $client->{errors} } =~ /ERROR: .*/g;
	}
	is(join("\n", @errors), '', "$name: every answer is right, and nothing deadlocks");
	has_the_truth($primary, "$name: the filters have what the table has");
	return;
}

my @mixed = (('READ COMMITTED', 'REPEATABLE READ') x 2, 'SERIALIZABLE');
my @committed = ('READ COMMITTED') x 5;
my $parts = 'SELECT count(*) FROM list WHERE bloom_row >= 0';

run_round('growing', levels => \@mixed, length => 30, removals => 0.05);
my $most_parts = sql($primary, $parts);
cmp_ok($most_parts, '>', 4, 'rows were split');
cmp_ok(sql($primary, q{SELECT layers FROM bloom_info('plain')}), '>', 2, 'layers were added');

run_round('rebuilds and merges', levels => \@committed, length => 12, removals => 0.1, upkeep => 1);
$most_parts = sql($primary, $parts);
run_round('shrinking', levels => \@mixed, length => 30, removals => 0.95);
cmp_ok(sql($primary, $parts), '<', $most_parts, 'rows were joined');
run_round('serializable', levels => [ ('SERIALIZABLE') x 3 ], length => 15, removals => 0.3);

# The crash comes wherever the clients happen to be.
my $xid = 'pg_snapshot_xmax(pg_current_snapshot())::text::bigint';
my $start = sql($primary, "SELECT $xid");
my @clients = start_round(levels => \@mixed, length => 500, removals => 0.3);
$primary->poll_query_until('postgres', "SELECT $xid > $start + 100") or die 'the clients made no progress';
crash($primary);
$_->{psql}->finish for @clients;
has_the_truth($primary, 'a crash leaves what was committed');
sql($primary, "COMMIT PREPARED '$_'") for split /\n/, sql($primary, 'SELECT gid FROM pg_prepared_xacts');
has_the_truth($primary, 'and what was prepared');

$standby->restart;
catch_up($primary, $standby);
has_the_truth($standby, 'the standby has the same');

done_testing();
