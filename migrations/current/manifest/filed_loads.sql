-- Every load under exactly one day, so that periods neither share one nor miss one.
CREATE OR REPLACE VIEW loadgate.filed_loads AS
SELECT id, feed_id, business_date AS day FROM loadgate.loads WHERE status <> 'QUARANTINED'
UNION ALL
SELECT load_id, feed_id, coalesce(business_date, received_on) FROM loadgate.quarantines;
