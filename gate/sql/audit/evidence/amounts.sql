SELECT id AS load_id, vendor, business_date, status, key AS currency, value::bigint AS row_count,
       (totals ->> key)::numeric AS amount
FROM loadgate.loads JOIN filed USING (id), jsonb_each_text(currency_rows) ORDER BY id, key
