SELECT review_id FROM loadgate.erasures JOIN loadgate.reviews review ON review.id = review_id
WHERE loadgate.is_open(state) AND (what, feeds) = ($1, $2) AND sought IS NOT DISTINCT FROM $3
  AND ($4::bigint IS NULL OR (found #>> '{files,0,arrival_id}')::bigint = $4)
