CREATE OR REPLACE VIEW loadgate.open_tie_items_by_day AS
SELECT other_feed, feed, tie, state, currency, business_date, due_by, count(*) AS items,
       sum(abs(coalesce(found, 0) - coalesce(expected, 0))) AS amount
FROM loadgate.tie_items WHERE state IN ('DIFFERS', 'DUE', 'UNEXPECTED') GROUP BY 1, 2, 3, 4, 5, 6, 7;
