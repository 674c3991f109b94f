# Filters of more than 2^31 bits use all of them. Other libraries have lost the upper part.

use strict;
use warnings FATAL => 'all';

use FilterTest;
use Test::More;

my $node = start_primary('primary', 'autovacuum = off', 'jit = off');
my $boundary = 2**31 / 8;

sql($node, q{
	CREATE VIEW keys AS
		SELECT ARRAY(SELECT generate_series(1, 10000)) AS present, ARRAY(SELECT generate_series(-10000, -1)) AS absent
});

# Keys spread evenly, so the bytes past the boundary should have about as many bits set as the same
# number of bytes at the start.
my $upper_part_is_used = qq{
	length(bytes) > 1.05 * $boundary AND
	round(bit_count(substr(bytes, $boundary))::numeric / bit_count(substr(bytes, 1, length(bytes) - $boundary))) = 1
};

# Reading the bytes back checks them against the head.
sub check_value
{
	my ($X, $shape) = @_;

	return sql_is($node, qq{
		SELECT $upper_part_is_used, ${X}_contains_all(f, present), ${X}_contains_any(f, absent)
		FROM keys,
			LATERAL (SELECT ${X}_add_all($shape, present)::bytea AS bytes OFFSET 0) written,
			LATERAL (SELECT bytes::$X AS f OFFSET 0) read
	}, 't|t|f', $shape);
}

check_value('bf', 'bf_empty(2.3e8)');
check_value('cbf', 'cbf_empty(5.8e7)');
check_value('cf', 'cf_empty(2.2e8)');

# Parquet's filters are never planned this large.
check_value('bf', "bf_empty(2.4e8, format => '$_', key_encoding => 'int64le')") for qw(guava go redisbloom);

# A stored value is probed in slices, a key at a time.
sql_is($node, q{
	CREATE TEMP TABLE stored AS SELECT bf_add_all(bf_empty(2.3e8), present) AS f FROM keys;
	SELECT count(*) FILTER (WHERE f @> key), count(*) FILTER (WHERE f @> -key)
	FROM stored, generate_series(1, 200) key
}, '200|0', 'a stored value');

# A row has 2048 bits, and rows take no room until they are used, so this can go further.
for my $X (qw(cbf bf))
{
	sql($node, "SELECT ${X}_reserve('named_$X', 1e10), bloom_add_all('named_$X', present) FROM keys");
	sql_is($node, qq{
		SELECT (SELECT avg((bloom_row * 2048 > 2^35)::int) > 0.5 FROM named_$X),
			true = ALL (bloom_contains_each('named_$X', present)), true = ANY (bloom_contains_each('named_$X', absent))
		FROM keys
	}, 't|t|f', "a named $X past 2^35 bits");
}

# Half of the keys go through the build, and half through inserts.
sql_is($node, qq{
	CREATE TEMP TABLE indexed AS SELECT generate_series(1, 5000) AS key;
	CREATE INDEX known ON indexed USING bloomfilter (key) WITH (capacity = 2.05e8);
	INSERT INTO indexed SELECT generate_series(5001, 10000);
	SELECT $upper_part_is_used, bloom_verify('known'), true = ANY (bloom_contains_each('known', absent))
	FROM keys, (SELECT bf_snapshot('known')::bytea AS bytes OFFSET 0) written
}, 't|0|f', 'an index');

done_testing();
