# The manual's triggers hold each row's key exactly once, and wait only where the manual says.
use strict;
use warnings FATAL => 'all';

use File::Basename;
use FilterTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $docs = dirname(__FILE__) . '/../../docs';
my $node = start_primary('triggers', 'max_connections = 20', 'deadlock_timeout = 100ms', 'wal_level = logical');
my $has_merge = sql($node, 'SHOW server_version_num') >= 150000;

# A section's SQL. The filter is made small, so that writers meet on its rows all the time.
sub recipe
{
	my ($page, $heading) = @_;
	my ($code) = slurp_file("$docs/$page") =~ /^## \Q$heading\E\n.*?^```sql\n(.*?)^```$/ms
	  or die "$page has no SQL under \"$heading\"";

	$code =~ s/\b1e[56]\b/2e4/g or die "\"$heading\" has no capacity";
	return $code;
}

# Each client has a thousand ids to itself, so that only the triggers could cause a deadlock.
# The last bit of an id is its side, and no statement leaves a row on both sides.
sub scripts
{
	my ($table) = @_;
	my $pick = "\\set first 1000 * :client_id + 2 * random(50, 400)\n";
	my $ids = 'SELECT generate_series(:first, :first + 58, 2)::bigint AS id';
	my $held = 'id BETWEEN :first AND :first + 59';
	my $fresh = "SELECT id, 1 FROM ($ids) ids WHERE id + 1 NOT IN (SELECT id FROM $table WHERE $held)";
	my $either = "SELECT coalesce(t.id, ids.id) AS id FROM ($ids) ids
		LEFT JOIN (SELECT id FROM $table WHERE $held) t ON t.id / 2 = ids.id / 2";
	my %scripts = (
		insert => "INSERT INTO $table $fresh ON CONFLICT DO NOTHING",
		delete => "DELETE FROM $table WHERE $held",
		update_keys => "UPDATE $table SET id = id # 1 WHERE $held",
		update_stock => "UPDATE $table SET stock = (stock + id) % 3 WHERE $held",
		upsert => "INSERT INTO $table SELECT id, 1 FROM ($either) ids
			ON CONFLICT (id) DO UPDATE SET id = excluded.id # 1",
		with => "WITH added AS (INSERT INTO $table $fresh ON CONFLICT DO NOTHING RETURNING id)
			DELETE FROM $table WHERE $held AND EXISTS (TABLE added)",
		rollback => "BEGIN;\nDELETE FROM $table WHERE $held;\nROLLBACK");

	$scripts{merge} = "MERGE INTO $table t USING ($either) ids ON t.id = ids.id
		WHEN MATCHED AND t.id % 3 = 0 THEN DELETE
		WHEN MATCHED THEN UPDATE SET id = t.id # 1
		WHEN NOT MATCHED THEN INSERT VALUES (ids.id, 1)" if $has_merge;
	return map { $_ => "$pick$scripts{$_};" } keys %scripts;
}

# Afterwards the table is emptied, which must leave nothing in the filter.
sub check_writers
{
	my ($name, $table, $filter, $condition, @scripts) = @_;

	run_clients($node, 16, 20, "$name: no deadlock", @scripts);
	sql_is($node, "SELECT count(*) > 100, bool_and(bloom_contains('$filter', id)) FROM $table WHERE $condition",
		't|t', "$name: no key is lost");
	sql_is($node, "DELETE FROM $table; SELECT estimated_keys FROM bloom_info('$filter')",
		'0', "$name: no key is left over");
	return;
}

# Each of the first thousand keys must be counted as often as rows have it, and no other be there.
sub check_counts
{
	my ($server, $name) = @_;
	local $Test::Builder::Level = $Test::Builder::Level + 1;

	return sql_is($server, q{
		SELECT count(*) FILTER (WHERE bloom_count('order_ids', key) <> (SELECT count(*) FROM orders WHERE id = key)),
		       (SELECT estimated_keys FROM bloom_info('order_ids')) - (SELECT count(DISTINCT id) FROM orders)
		FROM generate_series(1::bigint, 1000) key}, '0|0', $name);
}

my $recipe = recipe('triggers.md', 'The recipe');
my $columns = '(id bigint PRIMARY KEY, stock integer)';
my $reset = 'DROP TABLE orders, order_ids; DROP FUNCTION track_order_ids;';
my %orders = scripts('orders');

sql($node, "CREATE TABLE orders $columns; INSERT INTO orders VALUES (16), (17); $recipe");
check_counts($node, 'the rows that were there are loaded');
check_writers('one statement', 'orders', 'order_ids', 'true', values %orders);
check_writers('several statements', 'orders', 'order_ids', 'true',
	"BEGIN;\n$orders{insert}\n$orders{update_keys}\n$orders{delete}\n$orders{insert}\nCOMMIT;");

sql($node, q{
	SELECT bloom_reserve('pg_temp.order_ids', removable => true);
	INSERT INTO orders VALUES (1), (2);
	DELETE FROM orders WHERE id = 1;
	SET search_path = '';
	INSERT INTO public.orders VALUES (3);
});
check_counts($node, 'neither a temporary filter nor search_path leads keys astray');

# With a column that is not unique, only the filter can make writers wait.
sql($node, "$reset CREATE TABLE orders (id bigint, stock integer); $recipe
	INSERT INTO orders VALUES (1, 1), (1, 2), (2, 1), (NULL, 1), (NULL, 2);
	UPDATE orders SET id = CASE WHEN id IS NULL THEN 3 END WHERE stock = 1 AND id IS DISTINCT FROM 1");
check_counts($node, 'keys may repeat, and be NULL');

my $finish = open_session($node, 'BEGIN; INSERT INTO orders VALUES (3), (4)');
sql_is($node, "SET lock_timeout = '60s'; INSERT INTO orders VALUES (3), (5); SELECT bloom_count('order_ids', 3)",
	'2', 'a key that is present, or another new one, does not wait');
$finish->('COMMIT');

for ([ 'INSERT INTO orders VALUES (6, %d)', 'add one new key' ],
	[ 'DELETE FROM orders WHERE id = 1 AND stock = %d', 'remove one key' ])
{
	my ($statement, $name) = @$_;

	$finish = open_session($node, sprintf "BEGIN; $statement", 1);
	my $second = start_blocked($node, sprintf $statement, 2);
	$finish->('COMMIT');
	$second->finish;
	check_counts($node, "transactions that $name take turns");
}

$finish = open_session($node, 'BEGIN; INSERT INTO orders VALUES (7)');
my $rival = start_blocked($node, 'INSERT INTO orders VALUES (8), (7)');
$finish->('INSERT INTO orders VALUES (8); COMMIT');
$rival->finish;
sql_is($node, 'SELECT count(*) FROM orders WHERE id IN (7, 8)', '2', 'of two that take keys in different orders, one fails');
check_counts($node, 'and leaves nothing in the filter');

# The second partition comes after the trigger. An update of keys moves rows, which an upsert may not.
my $partitioned = "CREATE TABLE orders $columns PARTITION BY HASH (id);
	CREATE TABLE orders_0 PARTITION OF orders FOR VALUES WITH (MODULUS 2, REMAINDER 0);
	$recipe
	CREATE TABLE orders_1 PARTITION OF orders FOR VALUES WITH (MODULUS 2, REMAINDER 1);";
my $fill_partition = q{INSERT INTO orders_1 SELECT id FROM generate_series(1::bigint, 200) id
	WHERE satisfies_hash_partition('orders'::regclass, 2, 1, id)};

sql($node, "$reset $partitioned");
check_writers('partitions', 'orders', 'order_ids', 'true', @orders{qw(insert delete update_keys with)},
	{ scripts('orders_0') }->{delete});
sql($node, $fill_partition);
check_counts($node, 'rows written to a partition are counted');
sql_is($node, 'UPDATE orders SET id = id + 200; SELECT count(*) > 0 FROM orders_0', 't', 'rows move between partitions');
check_counts($node, 'and their keys follow');

my $subscriber = start_primary('subscriber');
my $source = $node->connstr . ' dbname=postgres';
sql($node, 'CREATE PUBLICATION orders FOR TABLE orders WITH (publish_via_partition_root)');
sql($subscriber, "$partitioned CREATE SUBSCRIPTION orders CONNECTION '$source' PUBLICATION orders");
$subscriber->wait_for_subscription_sync($node, 'orders');
check_counts($subscriber, 'a subscriber counts the rows that it copies');
sql($node, "$fill_partition; UPDATE orders SET id = id + 400; DELETE FROM orders WHERE id % 3 = 0");
$node->wait_for_catchup('orders');
sql_is($subscriber, 'SELECT sum(id) FROM orders', sql($node, 'SELECT sum(id) FROM orders'), 'it applies changes');
check_counts($subscriber, 'and counts them');
$subscriber->stop;

my %items = scripts('items');
sql($node, recipe('recipes.md', 'Items that sell out and come back'));
check_writers('stock', 'items', 'in_stock', 'stock > 0', values %items);

done_testing();
