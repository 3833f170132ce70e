-- State by state, so that the index gives each in its order.
SELECT loadgate.tie_item_json(item) AS "item!: Json<Listed>" FROM (
    SELECT item FROM unnest($1::text[]) WITH ORDINALITY wanted (shown, rank), LATERAL (
        SELECT item, business_date, position FROM loadgate.tie_items item
        WHERE state = replace(shown, 'MISSING', 'DUE') AND loadgate.tie_state(state, due_by) = shown
          AND ($2::text IS NULL OR feed = $2) AND loadgate.is_among(feed, $5) AND feed <> ALL ($6)
        ORDER BY business_date DESC, position LIMIT $3::bigint + $4::bigint) found
    ORDER BY rank, business_date DESC, position OFFSET $3 LIMIT $4) page
