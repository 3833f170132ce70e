SELECT name, loadgate.today() AS "today!", least(
           (SELECT left(subjects[1], 10)::date FROM loadgate.alerts WHERE kind = 'DELIVERY_MISSING' AND feed = name
               AND ended_at IS NULL),
           (SELECT min((SELECT business_date FROM loadgate.loads WHERE id = load_id)) FROM loadgate.audit_events
            WHERE action IN ('load_withdrawn', 'load_rejected', 'load_superseded') AND at > since AND feed = name),
           (SELECT min(first_day) FROM loadgate.answers WHERE (feed_id, kind) = (feeds.id, 'ABSENT') AND revoked_at > since)
       ) AS oldest
FROM loadgate.feeds, (SELECT loadgate.clock() - interval '1 day' AS since) lately
