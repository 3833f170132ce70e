-- For each of a reading's vendors, the slots of its latest date before, if the reading has brought a later one.
-- Batches, if $3, go together by their currencies.
-- The statistics may not know the feed, so the order of work is fixed here.
WITH before AS MATERIALIZED (
    SELECT vendor_key, (SELECT business_date FROM loadgate.loads
                        WHERE feed_id = $1 AND vendor_key = new.vendor_key AND reading_id <> $2
                          AND reason <> 'ADJUSTMENT'
                          AND loadgate.counts(status) ORDER BY business_date DESC LIMIT 1) AS day,
           max(business_date) AS latest
    FROM loadgate.loads new WHERE reading_id = $2 AND loadgate.counts(status) GROUP BY vendor_key
)
SELECT max(id) AS "last_load!", min(slot_id) AS "slot!", min(vendor) AS "vendor!", business_date AS "date!",
       array_agg(row_count) AS "rows!", jsonb_agg(totals) AS "totals!: Json<Vec<Totals>>"
FROM before, LATERAL (
    SELECT * FROM loadgate.loads WHERE (feed_id, vendor_key, business_date) = ($1, before.vendor_key, day) OFFSET 0) load
WHERE day < latest AND reason <> 'ADJUSTMENT' AND loadgate.counts(status)
GROUP BY load.vendor_key, business_date, CASE WHEN $3 THEN loadgate.currencies_of(totals) ELSE to_jsonb(slot_id) END
HAVING NOT bool_or(id IN (SELECT load_id FROM loadgate.unusual_volumes)) AND bool_or(pattern IS NOT NULL OR $3 AND closing IS NULL)
