-- The items that have one of these amounts, and those of payouts from a day on.
SELECT id, array_remove(ARRAY[expected, found] || named_amounts, NULL) AS "amounts!: Vec<Decimal>",
       (SELECT id FROM loadgate.loads WHERE id = other_load_id AND loadgate.counts(status)) AS counted_load
FROM loadgate.tie_items
WHERE other_feed = $1 AND position = ANY (array(
    SELECT position FROM unnest($2::numeric[]) amount, LATERAL (
        SELECT position FROM loadgate.tie_items WHERE found = amount
        UNION ALL SELECT position FROM loadgate.tie_items WHERE expected = amount
        UNION ALL SELECT position FROM loadgate.tie_items WHERE named_amounts @> ARRAY[amount] OFFSET 0) own
    UNION ALL SELECT position FROM loadgate.tie_items WHERE business_date >= $3 AND expected IS NOT NULL))
