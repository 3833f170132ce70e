-- The month's close: left-out lines, adjustments, closes of many feeds, and search.

-- An adjustment has a slot of its own, and is no file of its vendor's.
CREATE VIEW loadgate.sent_loads AS SELECT * FROM loadgate.loads WHERE reason <> 'ADJUSTMENT';
CREATE INDEX adjustments ON loadgate.loads (feed_id, vendor_key, business_date) WHERE reason = 'ADJUSTMENT';

ALTER TABLE loadgate.reviews
    DROP CONSTRAINT reviews_kind_check,
    ADD CONSTRAINT known_kind CHECK (kind IN ('CORRECTION', 'WITHDRAWAL', 'PERIOD_REOPENING', 'ADJUSTMENT')),
    -- For a withdrawal of some lines only.
    ADD without_lines integer[];

ALTER TABLE loadgate.review_decisions
    DROP CONSTRAINT known_action,
    ADD CONSTRAINT known_action CHECK (
        action IN ('replacement', 'addition', 'update', 'withdrawal', 'reopening', 'adjustment', 'rejection')),
    -- The lines that an approval leaves out, and whether it withdraws adjustments.
    ADD terms jsonb;

-- For a carried load: the parts and lines of its source that people left out.
ALTER TABLE loadgate.loads ADD left_out_lines jsonb;
CREATE INDEX leaving_out ON loadgate.loads (feed_id) WHERE left_out_lines IS NOT NULL;

-- The parts and lines that were taken out of a later file for that reason.
ALTER TABLE loadgate.readings ADD omitted_lines jsonb NOT NULL DEFAULT '[]';

CREATE SEQUENCE loadgate.close_ids;
ALTER TABLE loadgate.periods
    ADD close_id    bigint,
    ADD blockers    jsonb NOT NULL DEFAULT '[]',
    -- Periods of 0.1.0 were totalled by each load's date, and stay so.
    ADD by_row_date boolean NOT NULL DEFAULT false;

-- A Bloom filter of a load's amounts and references, in words of 64 bits. Only a cache.
CREATE TABLE loadgate.search_filters (load_id bigint PRIMARY KEY, words integer NOT NULL, bits bytea NOT NULL);
ALTER TABLE loadgate.search_filters ALTER bits SET STORAGE EXTERNAL;

CREATE OR REPLACE FUNCTION loadgate.expected_vendors(feed bigint, moment timestamptz)
RETURNS TABLE (vendor text, vendor_key text, first_day date) LANGUAGE sql STABLE AS $$
    -- It steps through the index from vendor to vendor, since a feed can have millions of loads.
    WITH RECURSIVE step (vendor, vendor_key, business_date) AS (
        SELECT NULL::text, '', NULL::date
        UNION ALL
        SELECT next.* FROM step, LATERAL (
            SELECT vendor, vendor_key, business_date FROM loadgate.sent_loads
            WHERE feed_id = feed AND vendor_key > step.vendor_key
              AND (loadgate.status_at(id, status, moment) NOT IN ('QUARANTINED', 'REJECTED', 'DUPLICATE_RETRY')
                   OR (reason = 'KEY_MISSING' AND loadgate.status_at(id, status, moment) IS NOT NULL))
            ORDER BY vendor_key, business_date LIMIT 1) next
    ), seen AS (
        SELECT * FROM step WHERE vendor IS NOT NULL
    ), listed AS (
        SELECT * FROM loadgate.listed_vendors WHERE feed_id = feed AND version = (SELECT loadgate.version_at(feed, moment))
    )
    SELECT listed.vendor, vendor_key, least(since, business_date) FROM listed LEFT JOIN seen USING (vendor_key)
    UNION ALL
    SELECT * FROM seen WHERE NOT EXISTS (TABLE listed)
$$;

CREATE OR REPLACE FUNCTION loadgate.latest_counted_date(feed bigint, vendor text, moment timestamptz) RETURNS date
LANGUAGE sql STABLE AS $$
    SELECT business_date FROM loadgate.sent_loads
    WHERE feed_id = feed AND vendor_key = $2 AND loadgate.counts(loadgate.status_at(id, status, moment))
    ORDER BY business_date DESC LIMIT 1
$$;

CREATE OR REPLACE VIEW reporting.daily_totals AS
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
          AND same_day.status IN ('ACCEPTED', 'CORRECTION_PENDING')) AS open_reviews,
       coalesce(sum(total.value::numeric) FILTER (WHERE load.reason = 'ADJUSTMENT'), 0) AS adjusted_total
FROM loadgate.loads load
JOIN loadgate.feeds feed ON feed.id = load.feed_id
CROSS JOIN LATERAL jsonb_each_text(load.totals) total
WHERE load.status = 'ACCEPTED'
GROUP BY feed.id, feed.name, load.vendor_key, load.business_date, total.key;

CREATE INDEX loads_of_several_days ON loadgate.loads (business_date) WHERE first_row_date < business_date;
CREATE INDEX ON loadgate.reviews (period_id) WHERE period_id IS NOT NULL;
