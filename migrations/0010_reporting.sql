-- All that reports may read. Views can only grow at the end, so new columns go last.
-- Applying a feed adds `reporting.<feed>` and `reporting.<feed>_as_of`.

CREATE SCHEMA reporting;

CREATE VIEW reporting.manifest AS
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
       ceased.at AS counted_until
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

CREATE VIEW reporting.daily_totals AS
SELECT feed.name AS feed,
       min(load.vendor) AS vendor,
       load.business_date,
       total.key AS currency,
       sum((load.currency_rows ->> total.key)::bigint)::bigint AS row_count,
       sum(total.value::numeric) AS amount_total,
       -- A correction of a batch can carry another date than the load that it would replace.
       (SELECT count(DISTINCT pending.review_id)
        FROM loadgate.loads same_day
        JOIN loadgate.under_review pending ON pending.slot_id = same_day.slot_id
        WHERE (same_day.feed_id, same_day.vendor_key, same_day.business_date) = (feed.id, load.vendor_key, load.business_date)
          AND same_day.status IN ('ACCEPTED', 'CORRECTION_PENDING')) AS open_reviews
FROM loadgate.loads load
JOIN loadgate.feeds feed ON feed.id = load.feed_id
CROSS JOIN LATERAL jsonb_each_text(load.totals) total
WHERE load.status = 'ACCEPTED'
GROUP BY feed.id, feed.name, load.vendor_key, load.business_date, total.key;

CREATE VIEW reporting.restatements AS
SELECT feed.name AS feed, period.first_day, period.last_day, period.closed_at, period.totals AS totals_at_close,
       restatement.review_id, restatement.at AS restated_at, restatement.totals AS totals_after
FROM loadgate.restatements restatement
JOIN loadgate.periods period ON period.id = restatement.period_id
JOIN loadgate.feeds feed ON feed.id = period.feed_id;

CREATE VIEW reporting.approvals AS
SELECT review.id AS review_id,
       feed.name AS feed,
       review.kind,
       review.state,
       array(SELECT name FROM loadgate.users WHERE id = ANY (review.maker_ids) ORDER BY name) AS makers,
       person.name AS decided_by,
       decision.decided_at,
       decision.action,
       decision.comment,
       decision.version,
       decision.version <> review.version AS is_lapsed,
       array(SELECT id FROM loadgate.loads WHERE review_id = review.id
             UNION ALL SELECT review.load_id WHERE review.load_id IS NOT NULL ORDER BY 1) AS load_ids
FROM loadgate.review_decisions decision
JOIN loadgate.reviews review ON review.id = decision.review_id
JOIN loadgate.feeds feed ON feed.id = review.feed_id
JOIN loadgate.users person ON person.id = decision.user_id;

CREATE VIEW reporting.deliveries AS SELECT * FROM loadgate.all_deliveries();
