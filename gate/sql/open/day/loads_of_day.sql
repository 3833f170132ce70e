WITH of_day AS MATERIALIZED (
    SELECT id, duplicate_of, loadgate.status_at(id, status, $2) AS status FROM loadgate.loads WHERE business_date = $1
), open_review AS MATERIALIZED (
    SELECT id, load_id, version FROM loadgate.reviews WHERE id = ANY ($4)
), wanted AS (
    SELECT id, status FROM of_day
    WHERE loadgate.may_count(status) OR loadgate.is_retry(status) AND (
        SELECT $2 IS NULL OR at <= $2 FROM loadgate.count_changes WHERE load_id = duplicate_of AND counts)
    UNION
    SELECT pending.id, $3 FROM open_review JOIN loadgate.loads pending ON pending.review_id = open_review.id
)
SELECT load.id, feed.name AS feed, vendor AS "vendor!", slot_id AS "slot_id!", business_date = $1 AS "is_of_the_day!",
       wanted.status AS "status!: Sql<Status>", row_count, totals AS "totals: Sql<Totals>",
       array(SELECT old_id FROM loadgate.rivals
             WHERE loadgate.is_pending(wanted.status) AND new_id = load.id AND is_elsewhere) AS "supersedes!",
       coalesce(own.id, withdrawal.id) AS open_review,
       coalesce(chosen = 'addition', false) AS "would_be_added!",
       coalesce(own.id IS NOT NULL AND pattern = 'increments' AND coalesce(chosen, 'update') = 'update', false)
           AS "would_update!",
       '{}'::jsonb AS "updated!: Sql<Totals>"
FROM wanted JOIN loadgate.loads load USING (id)
JOIN loadgate.feeds feed ON feed.id = load.feed_id
LEFT JOIN open_review own ON own.id = load.review_id
LEFT JOIN open_review withdrawal ON withdrawal.load_id = load.id
LEFT JOIN LATERAL (SELECT action AS chosen FROM loadgate.review_decisions
                   WHERE review_id = own.id AND coalesce(decided_at <= $2, version = own.version)
                   ORDER BY id DESC LIMIT 1) latest ON true
-- The overlap that a vendor is expected to send is no retry.
WHERE pattern IS NULL OR NOT loadgate.is_retry(wanted.status) OR NOT EXISTS (
    SELECT FROM loadgate.loads WHERE reading_id = load.reading_id AND NOT loadgate.is_retry(status))
ORDER BY load.id
