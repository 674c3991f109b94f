CREATE EXTENSION IF NOT EXISTS bloomfilter;

CREATE TABLE IF NOT EXISTS products (
    sku text PRIMARY KEY,
    name text NOT NULL,
    stock integer NOT NULL CHECK (stock >= 0)
);
CREATE INDEX IF NOT EXISTS products_known ON products USING bloomfilter (sku) WITH (recent_keys = 65536);

SELECT bloom_reserve('in_stock', key_type => 'text', removable => true, if_not_exists => true);
