-- The table that the examples read: orders 1 to 1000.
CREATE TABLE orders (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY);
INSERT INTO orders SELECT FROM generate_series(1, 1000);
