-- Newest first. With terms, only those whose filter has all of one list's, or that have no filter yet.
SELECT load.id, feed.name AS feed, row_count
FROM loadgate.loads load JOIN loadgate.feeds feed ON feed.id = feed_id
LEFT JOIN loadgate.search_filters filter ON filter.load_id = load.id
WHERE loadgate.stores_rows(status) AND row_count > 0 AND loadgate.is_among(feed.name, $1)
  AND ($2::date IS NULL OR loadgate.last_day_of(business_date, row_dates) >= $2)
  AND ($3::date IS NULL OR first_row_date <= $3)
  AND ($4::text IS NULL OR vendor_key = $4) AND ($5::bigint IS NULL OR load.id = $5)
  AND (NOT $6 AND $10::timestamptz IS NULL OR loadgate.counts_at(load.id, status, $10))
  AND (cardinality($7::integer[]) = 0 OR filter.bits IS NULL OR EXISTS (
      SELECT FROM unnest($7, $8::bigint[], $9::bigint[]) AS term (list, place, wanted) GROUP BY list
      HAVING bool_and(('x' || encode(substring(bits FROM (place % words * 8 + 1)::integer FOR 8),
          'hex'))::bit(64)::bigint
                      & wanted = wanted)))
ORDER BY load.id DESC
