-- Paid out by the period's end, and received after it or not yet. What is pooled is taken together.
SELECT min(tie) AS tie, min(vendor) AS vendor, min(business_date) FILTER (WHERE expected IS NOT NULL) AS business_date,
       string_agg(batch, ' ' ORDER BY batch) AS batch, currency,
       sum(expected) FILTER (WHERE business_date <= $3) - coalesce(sum(found) FILTER (WHERE other_date <= $3), 0)
           AS in_transit,
       max(other_date) AS received_on, min(loadgate.tie_state(state, due_by)) AS state
FROM loadgate.tie_items
WHERE feed = (SELECT name FROM loadgate.feeds WHERE id = $1) AND state <> 'UNEXPECTED'
GROUP BY currency, explanation_id, CASE WHEN NOT is_pooled THEN id END
HAVING bool_or(expected IS NOT NULL AND business_date <= $3) AND (max(other_date) > $3 OR bool_or(state = 'DUE'))
ORDER BY 1, 3, 2, 4, 5
