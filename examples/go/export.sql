SELECT bf_export_json(bf_agg_like(id, bf_empty(1e6, format => 'go', key_encoding => 'int64be')))
FROM orders;
