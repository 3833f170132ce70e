SELECT loadgate.tie_item_json(item) AS "item!: Json<Listed>" FROM (
    SELECT item FROM loadgate.tie_items item
    WHERE position > $1 AND ($2::text IS NULL OR feed = $2) AND ($3::text IS NULL OR tie = $3)
      AND ($4::text IS NULL OR state = replace($4, 'MISSING', 'DUE') AND loadgate.tie_state(state, due_by) = $4)
      AND loadgate.is_among(feed, $8) AND feed <> ALL ($9)
      AND business_date BETWEEN coalesce($5::date, '-infinity') AND coalesce($6::date, 'infinity')
    ORDER BY position LIMIT $7) page
