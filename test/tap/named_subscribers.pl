# A subscriber's named filter has all of its publisher's keys, or is not ready.

use strict;
use warnings FATAL => 'all';

use FilterTest;
use Test::More;

my $publisher = start_primary('publisher', 'wal_level = logical');
my $subscriber = start_primary('subscriber', 'wal_retrieve_retry_interval = 50ms');
my $source = $publisher->connstr('postgres');
my $has_row_filters = sql($publisher, 'SHOW server_version_num') >= 150000;

sub reserve
{
	my ($name, $options) = @_;

	sql($_, "SELECT bloom_reserve('$name', 1e4, 1e-6, 'int'" . ($options ? ", $options)" : ')'))
	  for $publisher, $subscriber;
	return sql($publisher, add($name, 1, 1000));
}

sub add
{
	my ($name, $low, $high) = @_;

	return "SELECT FROM bloom_add_all('$name', ARRAY(SELECT generate_series($low, $high)));";
}

# Returns the warnings.
sub on_subscriber
{
	my ($commands) = @_;
	my $stderr;

	$subscriber->psql('postgres', $commands, stderr => \$stderr, on_error_die => 1);
	return $stderr;
}

sub subscribe
{
	my ($publications, $options) = @_;

	return on_subscriber("CREATE SUBSCRIPTION copy CONNECTION \$\$$source\$\$ PUBLICATION $publications "
		  . ($options ? "WITH ($options)" : ''));
}

sub replicate
{
	my ($commands) = @_;

	$subscriber->poll_query_until('postgres', q{SELECT bool_and(srsubstate IN ('s', 'r')) FROM pg_subscription_rel})
	  or die 'the tables were never copied';
	sql($publisher, $commands);
	return $publisher->wait_for_catchup('copy');
}

# Whether it is ready, has the keys up to this one, and has one that was never added.
sub state_is
{
	my ($name, $last, $expected, $description) = @_;
	local $Test::Builder::Level = $Test::Builder::Level + 1;

	return sql_is($subscriber, qq{
		SELECT ready, bloom_contains_all('$name', ARRAY(SELECT generate_series(1, $last))), bloom_contains('$name', -1)
		FROM bloom_info('$name')}, $expected, "$name: $description");
}

my ($whole, $not_ready) = ('t|t|f', 'f|t|t');

# A subscription with a copy, to whole filters and to parts of others.
my %parts = (
	no_inserts => q{WITH (publish = 'update, delete')},
	no_updates => q{WITH (publish = 'insert, delete')},
	no_deletes => q{WITH (publish = 'insert, update')},
	$has_row_filters ? (some_rows => 'WHERE (bloom_row < 5)', some_columns => '(bloom_row, bloom_data)') : ());

reserve($_) for 'plain', 'halves', keys %parts;
reserve('list', 'removable => true');
sql($subscriber, 'ALTER TABLE some_columns ALTER bloom_closed SET DEFAULT false') if $has_row_filters;
sql($_, 'CREATE TABLE orders (id int PRIMARY KEY)') for $publisher, $subscriber;
sql($publisher, join '', (map { "CREATE PUBLICATION $_ FOR TABLE $_ $parts{$_};" } keys %parts), q{
	INSERT INTO orders SELECT generate_series(1, 100);
	CREATE PUBLICATION whole FOR TABLE plain, list, orders;
	CREATE PUBLICATION inserts FOR TABLE halves WITH (publish = 'insert');
	CREATE PUBLICATION others FOR TABLE halves WITH (publish = 'update, delete');
	CREATE PUBLICATION capture FOR ALL TABLES;
	ALTER PUBLICATION capture SET (publish = 'insert');
});
sql($subscriber, q{
	SELECT bloom_reserve('own', 1e4, 1e-6, removable => true);
	CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$
	BEGIN
		PERFORM public.bloom_add('public.own', NEW.id);
		BEGIN
			PERFORM public.bloom_add('public.plain', -1);
		EXCEPTION WHEN object_not_in_prerequisite_state THEN
		END;
		RETURN NULL;
	END $$;
	CREATE TRIGGER note AFTER INSERT ON orders FOR EACH ROW EXECUTE FUNCTION note();
	ALTER TABLE orders ENABLE ALWAYS TRIGGER note;
});

my $warnings = subscribe(join ', ', qw(whole inserts others), keys %parts);
is(join(' ', sort $warnings =~ /filter "(\w+)" may lack keys/g), join(' ', sort keys %parts),
	'subscribing warns of each filter that is published in part');
replicate(join '', (map { add($_, 1001, 3000) } qw(plain halves list), keys %parts),
	'INSERT INTO orders SELECT generate_series(101, 200)');
state_is($_, 3000, $not_ready, 'a part is not ready') for sort keys %parts;
state_is('halves', 3000, $whole, 'publications can make a whole between them');
state_is('plain', 3000, $whole, 'neither another publication nor a trigger of the subscriber harms it');
state_is('own', 200, $whole, 'triggers keep a local filter as rows are copied and applied');
sql_fails($subscriber, "SELECT bloom_$_", qr/because it is subscribed/, "bloom_$_ is refused")
  for q{add('plain', 0)}, q{remove('list', 1)}, q{clear('list')}, q{merge('plain', bf_snapshot('plain'))};
sql_fails($publisher, "ALTER PUBLICATION whole $_", qr/leave out all or part of filter/, "$_ is refused")
  for q{SET (publish = 'insert')}, 'DROP TABLE list', 'SET TABLE plain, orders',
  $has_row_filters ? 'SET TABLE list, plain WHERE (bloom_row < 5)' : ();
sql_is($publisher, 'BEGIN; ALTER PUBLICATION whole DROP TABLE orders; SELECT 1; ROLLBACK', '1', 'other tables can leave');

my $rows = q{SELECT md5(string_agg(list::text, '' ORDER BY bloom_row)) FROM list};
state_is('list', 3000, $whole, 'rows that split are replicated');
replicate(q{SELECT FROM bloom_remove_all('list', ARRAY(SELECT generate_series(11, 3000)))});
sql_is($subscriber, $rows, sql($publisher, $rows), 'list: so are removals');
replicate(q{SELECT bloom_clear('list');} . add('list', 1, 500));
sql_is($subscriber, $rows, sql($publisher, $rows), 'list: so is a rebuild');

is(on_subscriber('DROP SUBSCRIPTION copy') =~ /WARNING/, '', 'a cut-over warns of nothing');
for my $name ('plain', 'list')
{
	sql($subscriber, add($name, 501, 4000));
	state_is($name, 4000, $whole, 'it can be written after a cut-over');
}
state_is('no_updates', 3000, $not_ready, 'a part stays not ready');
sql_fails($subscriber, q{SELECT bloom_add('no_updates', 1)}, qr/not ready/, 'it refuses writes');
sql($subscriber, q{SELECT bloom_reset('no_updates');} . add('no_updates', 1, 10));
state_is('no_updates', 10, $whole, 'bloom_reset is the remedy');

# A subscription without a copy.
my %uncopied = (
	idle => '',
	busy => '',
	stale => '',
	stale_list => 'removable => true',
	seeded => 'seed => 7',
	seeded_list => 'seed => 7, removable => true');

reserve($_, $uncopied{$_}) for keys %uncopied;
reserve($_, 'seed => 7') for 'restored', 'dropped', 'unrefreshed';
sql($subscriber, join '', (map { add($_, 1, 1000) } 'restored', 'dropped', 'unrefreshed'), map { add($_, 1, 999) } 'stale', 'stale_list');
sql($publisher, 'CREATE PUBLICATION leaving FOR TABLE idle, dropped; CREATE PUBLICATION unrefreshed FOR TABLE unrefreshed;'
	  . 'CREATE PUBLICATION uncopied FOR TABLE restored, ' . join ', ', grep { $_ ne 'idle' } keys %uncopied);
subscribe('uncopied, leaving, unrefreshed', 'copy_data = false');
replicate(add('busy', 1001, 30000) . add('restored', 1001, 2000));
state_is($_, 1000, $not_ready, 'it is not ready without a copy') for sort keys %uncopied;
state_is('restored', 2000, $whole, 'one that had its rows already needs none');
state_is('unrefreshed', 1000, $whole, 'nor does this one');
on_subscriber('ALTER SUBSCRIPTION copy DROP PUBLICATION unrefreshed WITH (refresh = false)');
state_is('unrefreshed', 1000, $not_ready, 'it is not ready once its publication has gone, even without a refresh');
sql_fails($publisher, q{
	BEGIN;
	SELECT bloom_reserve('implied');
	CREATE PUBLICATION everything FOR ALL TABLES;
	ALTER TABLE implied SET UNLOGGED}, qr/cannot make published filter "implied" unlogged/, 'SET UNLOGGED is refused');
like(on_subscriber('ALTER SUBSCRIPTION copy SET PUBLICATION uncopied'), qr/"dropped" may lack keys.*\n.*goes on without it/,
	'a filter that leaves its subscription warns');
replicate(add('dropped', 1001, 2000));
state_is('dropped', 2000, $not_ready, 'it is not ready');
on_subscriber('SET session_replication_role = replica; DROP SUBSCRIPTION copy');
state_is($_, 1000, $not_ready, 'nor once its subscription has ended') for sort keys %uncopied;
state_is('restored', 2000, $whole, 'which leaves a whole one ready');
sql($subscriber, q{SELECT bloom_reset('busy');} . add('busy', 1, 10));
state_is('busy', 10, $whole, 'bloom_reset needs no header');
sql($subscriber, 'ALTER TABLE dropped DROP CONSTRAINT bloom_lacks_keys');
state_is('dropped', 1000, $whole, 'its owner can vouch for it');

# A subscription that is dropped before its copy, and made again.
reserve('retried');
sql($publisher, 'CREATE PUBLICATION retried FOR TABLE retried');
subscribe('retried', 'enabled = false');
like(on_subscriber('DROP SUBSCRIPTION copy'), qr/ended without having copied it/, 'dropping it early warns');
state_is('retried', 1000, $not_ready, 'it is not ready');

# It is also given a filter that the publisher knows to lack keys.
reserve('crashed');
sql($publisher, q{
	ALTER TABLE crashed SET UNLOGGED;
	TRUNCATE crashed;
	ALTER TABLE crashed SET LOGGED;
	ALTER PUBLICATION retried ADD TABLE crashed;
});
subscribe('retried', 'enabled = false');
my $before_copy = open_session($subscriber, 'BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1');
on_subscriber('ALTER SUBSCRIPTION copy ENABLE');
replicate(add('retried', 1001, 2000));
state_is('crashed', 1000, $not_ready, 'a copy of a filter that lacks keys is not ready');
on_subscriber('DROP SUBSCRIPTION copy');
state_is('retried', 2000, $whole, 'a later copy makes it whole');
is($before_copy->(q{SELECT bloom_contains('retried', 1)}), "t\n", 'a snapshot from before that is still told maybe');

done_testing();
