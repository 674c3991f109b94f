-- A capacity that would take too much space is refused at once, and changes nothing.
SELECT bloom_reserve('vast', 1e12);
SELECT bf_reserve('vast', 1e15);
SELECT cbf_reserve('vast', 5e11);
SELECT bloom_reserve('vast', 5e11, ttl => '1 day');
SELECT bloom_reserve('vast', 5e11), bloom_add('vast', 1);
SELECT bloom_reset('vast', error_rate => 1e-6);
SELECT capacity, error_rate, bloom_contains('vast', 1) FROM bloom_info('vast');
DROP TABLE vast;
