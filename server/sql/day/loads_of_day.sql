WITH of_day AS MATERIALIZED (
    SELECT id, slot_id, duplicate_of, loadgate.status_at(id, status, $2) AS status FROM loadgate.loads
    WHERE business_date = $1
), open_review AS MATERIALIZED (
    SELECT id, load_id FROM loadgate.reviews WHERE $2 IS NULL AND loadgate.is_open(state)
    UNION ALL
    SELECT id, load_id FROM loadgate.reviews WHERE $2 IS NOT NULL AND opened_at <= $2 AND loadgate.was_open(id, $2)
), wanted AS (
    SELECT id, status FROM of_day
    WHERE loadgate.may_count(status) OR loadgate.is_retry(status) AND (
        SELECT $2 IS NULL OR at <= $2 FROM loadgate.count_changes WHERE load_id = duplicate_of AND counts)
    UNION
    SELECT pending.id, $3 FROM open_review JOIN loadgate.loads pending ON pending.review_id = open_review.id
    WHERE pending.slot_id IN (SELECT slot_id FROM of_day WHERE loadgate.may_count(status))
       OR EXISTS (SELECT FROM unnest(pending.supersedes) old
           WHERE old IN (SELECT id FROM of_day WHERE loadgate.counts(status)))
)
SELECT load.id, feed.name AS feed, vendor AS "vendor!", slot_id AS "slot_id!", business_date = $1 AS "is_of_the_day!",
       wanted.status AS "status!: Sql<Status>", row_count, totals AS "totals: Sql<Totals>", supersedes,
       CASE WHEN loadgate.is_pending(wanted.status) THEN load.review_id ELSE withdrawal.id END AS open_review,
       unusual_volume IS NOT NULL AND load.review_id IS NULL AND NOT EXISTS (
           SELECT FROM loadgate.acknowledgements WHERE load_id = load.id AND ($2 IS NULL OR at <= $2)) AS "is_unusual!"
FROM wanted JOIN loadgate.loads load USING (id)
JOIN loadgate.feeds feed ON feed.id = load.feed_id
LEFT JOIN open_review withdrawal ON withdrawal.load_id = load.id
ORDER BY load.id
