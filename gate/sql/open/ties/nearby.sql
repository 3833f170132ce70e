-- For each day around a payout's window, the unclaimed rows just above and below its amount; of those, the nearest.
SELECT payout.id, loadgate.tie_item_json(near.item) AS "item!: Json<Listed>"
FROM loadgate.tie_items payout, LATERAL (
    SELECT item, abs(found - payout.expected) AS distance
    FROM generate_series(-3, least(payout.due_by - payout.business_date + 7, 40)) days, LATERAL (
        (SELECT item, found FROM loadgate.tie_items item
         WHERE state = 'UNEXPECTED' AND business_date = payout.business_date + days AND currency = payout.currency
           AND other_feed = payout.other_feed AND found >= payout.expected ORDER BY found LIMIT $2)
        UNION ALL
        (SELECT item, found FROM loadgate.tie_items item
         WHERE state = 'UNEXPECTED' AND business_date = payout.business_date + days AND currency = payout.currency
           AND other_feed = payout.other_feed AND found < payout.expected ORDER BY found DESC LIMIT $2)) side
    ORDER BY distance, abs(days) LIMIT $2) near
WHERE payout.id = ANY ($1) ORDER BY distance
