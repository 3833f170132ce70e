-- The decisions by which people kept these loads out, or some of their lines. The latest first.
SELECT load.id, person.name, action, coalesce(review.reason, comment) AS "why!",
       coalesce(to_jsonb(review.without_lines), terms -> 'without_lines', '[]') AS "lines!: Json<Vec<i32>>"
FROM loadgate.loads load
JOIN loadgate.reviews review ON review.id = ANY (load.review_id || array(SELECT id FROM loadgate.reviews WHERE load_id = load.id)),
LATERAL (SELECT * FROM loadgate.review_decisions WHERE review_id = review.id ORDER BY id DESC LIMIT 1) decision
JOIN loadgate.users person ON person.id = user_id
WHERE load.id = ANY ($1)
  AND CASE state WHEN 'REJECTED' THEN review.load_id IS NULL
                 WHEN 'APPROVED' THEN review.load_id IS NOT NULL OR terms -> 'without_lines' <> '[]' END
ORDER BY decision.id DESC
