SELECT to_jsonb(link) || jsonb_build_object(
    'feed', feed.name, 'opening', opening::text, 'closing', closing::text, 'previous_closing', previous_closing::text,
    'left_out', left_out::text,
    'explanation', loadgate.comment_of(answer_id),
    'break_sentence', loadgate.break_words(business_date, previous_date, opening - previous_closing, currency,
                                           state = 'BREAK')) AS "balance!: Json<Balance>"
FROM loadgate.feeds feed,
     loadgate.chain(feed.id, coalesce($4::date, '-infinity'), coalesce($5::date, 'infinity'), NULL) link
WHERE ($1::text IS NULL OR feed.name = $1) AND loadgate.is_among(feed.name, $8)
  AND ($2::text IS NULL OR vendor_key = $2)
  AND (cardinality($3::text[]) = 0 OR state = ANY ($3)) AND ($5 IS NULL OR business_date <= $5)
ORDER BY feed.name, vendor_key, currency, place OFFSET $6 LIMIT $7
