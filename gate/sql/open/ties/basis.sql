-- After many changes to other feeds it is brought up to date anyway, so that this look stays short.
SELECT latest AS "position!", basis.position AS "worked_in?",
       basis.position IS NULL OR latest - basis.position >= 50000 OR EXISTS (
           SELECT FROM loadgate.count_changes change
           WHERE change.position > basis.position
             AND (SELECT feed_id FROM loadgate.loads WHERE id = load_id) = ANY ($3)) AS "is_behind!"
FROM (SELECT coalesce(max(position), 0) AS latest FROM loadgate.count_changes) head
LEFT JOIN loadgate.tie_bases basis ON other_feed = $1 AND versions = $2
