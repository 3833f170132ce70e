CREATE OR REPLACE VIEW loadgate.manifest AS
SELECT load.id AS load_id,
       load.arrival_id,
       feed.name AS feed,
       load.feed_version,
       load.vendor,
       load.business_date,
       load.batch,
       arrival.filename AS load_file_name,
       arrival.file_sha256,
       arrival.received_at,
       arrival.execution_date,
       arrival.run_id,
       CASE WHEN load.row_count > 0 THEN load.first_row_date END AS first_row_date,
       CASE WHEN load.row_count > 0 THEN load.business_date END AS last_row_date,
       load.row_count,
       single.amount_total,
       single.currency,
       load.totals,
       load.key_status,
       load.content_fingerprint,
       load.status,
       load.reason,
       load.duplicate_of,
       load.superseded_by,
       began.at AS counted_from,
       ceased.at AS counted_until,
       load.carried_from
FROM loadgate.loads load
JOIN loadgate.feeds feed ON feed.id = load.feed_id
JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id
LEFT JOIN loadgate.count_changes began ON began.load_id = load.id AND began.counts
LEFT JOIN loadgate.count_changes ceased ON ceased.load_id = load.id AND NOT ceased.counts
-- Money is never summed across currencies.
LEFT JOIN LATERAL (
    SELECT min(key) AS currency, min(value::numeric) AS amount_total
    FROM jsonb_each_text(load.totals)
    HAVING count(*) = 1
) single ON true;

CREATE OR REPLACE VIEW reporting.manifest WITH (security_barrier) AS
SELECT * FROM loadgate.manifest WHERE feed <> ALL (array(TABLE loadgate.hidden_feeds));
