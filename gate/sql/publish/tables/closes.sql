SELECT feed.name AS feed, close_id, first_day, last_day, total.key AS currency,
       coalesce((period.totals ->> total.key)::numeric, 0) AS amount_at_close,
       coalesce((latest ->> total.key)::numeric, 0) AS amount_restated, closer.name AS closed_by, closed_at, reopened_at
FROM loadgate.periods period JOIN loadgate.feeds feed ON feed.id = feed_id JOIN loadgate.users closer ON closer.id = closed_by
CROSS JOIN LATERAL (SELECT coalesce((SELECT totals FROM loadgate.restatements WHERE period_id = period.id
                                     ORDER BY at DESC LIMIT 1), period.totals) AS latest) restated
LEFT JOIN jsonb_each(period.totals || latest) total ON true
WHERE feed_id = $1 ORDER BY period.id, total.key
