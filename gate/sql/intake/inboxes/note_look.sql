WITH forgotten AS (DELETE FROM loadgate.inbox_looks
                   WHERE looked_at < now() - interval '7 days' AND (feed, source, machine) <> ($1, $2, $3))
INSERT INTO loadgate.inbox_looks AS look
VALUES ($1, $2, $3, now(), now() + make_interval(secs => $4), $5::text, CASE WHEN $5 IS NOT NULL THEN now() END, $6, $7)
ON CONFLICT (feed, source, machine) DO UPDATE
SET looked_at = now(), expires_at = excluded.expires_at, left_files = $6, left_count = $7,
    error = coalesce(excluded.error, look.error), error_at = coalesce(excluded.error_at, look.error_at)
