# A row that changes while a filtered join waits for it is checked again, as without filters.

setup
{
	CREATE TABLE orders AS SELECT n AS id, n AS shop, 0 AS total FROM generate_series(1, 5000) n;
	CREATE TABLE shops AS SELECT unnest(ARRAY[3000, 4000, 4500]) AS id;
	ANALYZE orders, shops;
}
teardown { DROP TABLE orders, shops; }

session writer
setup { BEGIN; }
step move
{
	UPDATE orders SET shop = CASE id WHEN 3000 THEN 1 ELSE shop END, total = 10
	WHERE id IN (3000, 4000);
}
step commit { COMMIT; }

session joiner
setup { LOAD 'bloomfilter'; SET bloomfilter.enable_join_filters = on; }
step plan { EXPLAIN (COSTS OFF) UPDATE orders o SET total = total + 1 FROM shops s WHERE s.id = shop; }
step lock { SELECT o.* FROM orders o JOIN shops s ON s.id = shop FOR UPDATE; }
step update { UPDATE orders o SET total = total + 1 FROM shops s WHERE s.id = shop RETURNING o.*; }
step untouched { SELECT o.* FROM orders o JOIN shops s ON s.id = shop WHERE total = 0 FOR UPDATE; }

permutation plan move update commit
permutation move lock commit
permutation move untouched commit
