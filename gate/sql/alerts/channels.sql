SELECT name, kind, topics, feeds, seen_at > now() - interval '3 minutes' AS "is_served!", sent_at, last_error,
       waiting AS "waiting!", waiting_since,
       array(SELECT unnest(channels.feeds) EXCEPT SELECT name FROM loadgate.feeds EXCEPT SELECT '*' ORDER BY 1) AS "unknown_feeds!"
FROM loadgate.channels,
LATERAL (SELECT count(*) AS waiting, min(at) AS waiting_since FROM loadgate.outbox WHERE channel = name) queue
ORDER BY name
