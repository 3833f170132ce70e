-- An answer that stands or waits, and says all of this already.
SELECT id FROM loadgate.answers answer
WHERE (feed_id, kind) = ($1, $2) AND loadgate.answer_state(answer) IN ('IN_FORCE', 'WAITING')
  AND CASE WHEN $3::text[] = '{}' THEN (marks, vendor_key, first_day, last_day) IS NOT DISTINCT FROM ($3, $4::text, $5::date, $6::date)
           ELSE in_force_at IS NULL AND marks @> $3 END
ORDER BY id DESC LIMIT 1
