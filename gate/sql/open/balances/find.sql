SELECT to_jsonb(link) || jsonb_build_object(
    'feed', feed.name, 'opening', opening::text, 'closing', closing::text, 'previous_closing', previous_closing::text,
    'left_out', left_out::text,
    'explanation', loadgate.comment_of(answer_id),
    'break_sentence', loadgate.break_words(business_date, previous_date, opening - previous_closing, currency,
                                           state = 'BREAK')) AS "balance!: Json<Balance>"
FROM loadgate.feeds feed,
     loadgate.balances(feed.id, coalesce($4::date, '-infinity'), coalesce($5::date, 'infinity'), $2, $3) link
WHERE ($1::text IS NULL OR feed.name = $1) AND loadgate.is_among(feed.name, $8)
ORDER BY feed.name, vendor_key, currency, business_date, place OFFSET $6 LIMIT $7
