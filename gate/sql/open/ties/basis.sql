-- After many changes to other feeds it is worked out anyway, so that this look stays short.
SELECT latest AS "position!", NOT EXISTS (
    SELECT FROM loadgate.tie_bases basis
    WHERE other_feed = $1 AND versions = $2 AND latest - position < 50000 AND NOT EXISTS (
        SELECT FROM loadgate.count_changes change
        WHERE change.position > basis.position
          AND (SELECT feed_id FROM loadgate.loads WHERE id = load_id) = ANY ($3))) AS "is_behind!"
FROM (SELECT coalesce(max(position), 0) AS latest FROM loadgate.count_changes) head
