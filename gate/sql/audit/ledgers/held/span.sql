SELECT reading_id || ' of ' || vendor_key AS id, to_jsonb(span) AS state FROM loadgate.spans span
