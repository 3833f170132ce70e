-- By the loads, which the trail tells.
SELECT reading_id || ' of ' || vendor_key AS id, to_jsonb(span) AS state FROM loadgate.loads_spans span
