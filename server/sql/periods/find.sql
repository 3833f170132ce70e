SELECT jsonb_build_object(
    'id', period.id, 'feed', feed.name, 'from', first_day, 'to', last_day, 'totals', totals,
    'totals_now', loadgate.counted_totals(feed.id, first_day, last_day), 'comment', comment,
    'closed_by', closer.name, 'closed_at', closed_at, 'reopened_at', reopened_at,
    'restatements', array(SELECT to_jsonb(restated) FROM loadgate.restatements restated WHERE period_id = period.id
        ORDER BY at)
) AS "period!: Jsonb<Period>"
FROM loadgate.periods period
JOIN loadgate.feeds feed ON feed.id = period.feed_id JOIN loadgate.users closer ON closer.id = period.closed_by
WHERE $1::bigint IS NULL OR period.id = $1 ORDER BY last_day DESC, period.id DESC
