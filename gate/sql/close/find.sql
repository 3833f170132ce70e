SELECT jsonb_build_object(
    'id', period.id, 'feed', feed.name, 'from', first_day, 'to', last_day, 'totals', totals,
    'totals_now', CASE WHEN by_row_date THEN totals ELSE loadgate.counted_totals(feed.id, first_day, last_day) END,
    'comment', comment, 'close_id', close_id, 'blockers', blockers, 'by_row_date', by_row_date,
    'reopening_id', reopening.id,
    'reopened_by', array(SELECT name FROM loadgate.users WHERE reopened_at IS NOT NULL AND id = ANY (maker_ids || array(
        SELECT user_id FROM loadgate.review_decisions WHERE review_id = reopening.id)) ORDER BY id <> ALL (maker_ids)),
    'closed_by', closer.name, 'closed_at', closed_at, 'reopened_at', reopened_at,
    'restatements', array(SELECT to_jsonb(restated) FROM loadgate.restatements restated WHERE period_id = period.id
        ORDER BY at)
) AS "period!: Jsonb<Period>"
FROM loadgate.periods period
JOIN loadgate.feeds feed ON feed.id = period.feed_id JOIN loadgate.users closer ON closer.id = period.closed_by
-- A close is reopened whole, by a review that names one of its periods.
LEFT JOIN LATERAL (
    SELECT review.* FROM loadgate.periods named JOIN loadgate.reviews review ON period_id = named.id
    WHERE (named.id = period.id OR named.close_id = period.close_id)
      AND state = CASE WHEN period.reopened_at IS NULL THEN 'OPEN' ELSE 'APPROVED' END
    ORDER BY named.id = period.id DESC, review.id DESC LIMIT 1) reopening ON true
WHERE ($1::bigint IS NULL OR period.id = $1) AND ($2::bigint IS NULL OR close_id = $2)
ORDER BY last_day DESC, close_id DESC NULLS LAST, CASE WHEN close_id IS NOT NULL THEN feed.name END, period.id DESC
