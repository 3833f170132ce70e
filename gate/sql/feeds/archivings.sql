-- Where a second person approved it, the event is theirs.
SELECT feed AS "feed!", at, coalesce(maker.name, actor) AS "by!", CASE WHEN review_id IS NOT NULL THEN actor END AS approved_by,
       coalesce(loadgate.version_at(feeds.id, at), 1) AS "version!"
FROM loadgate.audit_events JOIN loadgate.feeds ON feeds.name = feed
LEFT JOIN loadgate.reviews review ON review.id = review_id LEFT JOIN loadgate.users maker ON maker.id = maker_ids[1]
WHERE EXISTS (TABLE loadgate.archivings) AND action = 'feed_archived' AND loadgate.is_among(feed, $1)
  AND at >= $2::date::timestamp AT TIME ZONE 'UTC'
