-- Each counted load of these days that has balances, and each account's next one, whose break would reach back into
-- them. This is the one definition of a break.
CREATE OR REPLACE FUNCTION loadgate.chain(feed bigint, first_day date, last_day date, moment timestamptz)
RETURNS SETOF loadgate.link LANGUAGE sql STABLE AS $$
    WITH span AS MATERIALIZED (
        -- The order of a day's loads rests on the days beside it, so it takes two on each side to give the same for any range.
        SELECT account.*, since, next_day, through
        FROM loadgate.accounts_of(feed) account,
             loadgate.statement_before(feed, vendor_key, currency, first_day, moment) earlier (day),
             loadgate.statement_before(feed, vendor_key, currency, earlier.day, moment) earliest (since),
             loadgate.statement_after(feed, vendor_key, currency, last_day, moment) later (next_day),
             loadgate.statement_after(feed, vendor_key, currency, next_day, moment) latest (through)
    ), link AS (
        SELECT span.vendor_key, currency, next_day, linked.* FROM span, LATERAL (
            -- A load without balances still moves the account.
            SELECT *, coalesce(sum(total) FILTER (WHERE closing IS NULL) OVER in_order, 0) AS unstated,
                   row_number() OVER in_order AS place
            FROM (
                SELECT *, CASE WHEN count(closing) OVER of_day > 1 THEN array_position(
                              loadgate.chain_order(array_agg(opening) OVER of_day, array_agg(closing) OVER of_day,
                                                   array_agg(closing) OVER day_before, array_agg(opening) OVER day_after),
                              (row_number() OVER of_day)::integer) END AS turn
                FROM (SELECT id, slot_id, vendor, business_date, first_row_date, coalesce(carried_from, id) AS age,
                             (opening ->> currency)::numeric AS opening, (closing ->> currency)::numeric AS closing,
                             coalesce((totals ->> currency)::numeric, 0) AS total
                      FROM loadgate.loads
                      WHERE (feed_id, vendor_key) = (feed, span.vendor_key) AND business_date BETWEEN since AND through
                        AND reason <> 'ADJUSTMENT' AND loadgate.counts_at(id, status, moment)) own
                WINDOW of_day AS (PARTITION BY business_date ORDER BY age
                                  ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING),
                       day_before AS (ORDER BY business_date GROUPS BETWEEN 1 PRECEDING AND 1 PRECEDING),
                       day_after AS (ORDER BY business_date GROUPS BETWEEN 1 FOLLOWING AND 1 FOLLOWING)) dated
            WINDOW in_order AS (ORDER BY business_date, turn, age)) linked
    ), followed AS (
        SELECT *, lag(closing - unstated) OVER account + unstated AS previous_closing,
               lag(business_date) OVER account AS previous_date, closing - opening - total AS left_out
        FROM link WHERE closing IS NOT NULL WINDOW account AS (PARTITION BY vendor_key, currency ORDER BY place)
    ), explained AS (
        SELECT *, CASE WHEN opening <> previous_closing THEN (SELECT id FROM loadgate.answer_to(mark, moment)) END AS answer_id
        FROM followed, concat_ws(' ', 'BREAK', slot_id, currency, trim_scale(opening - previous_closing)) mark
        WHERE business_date BETWEEN first_day AND next_day OFFSET 0
    )
    SELECT vendor, vendor_key, currency, business_date, id, opening, closing, previous_closing,
           CASE WHEN opening <> previous_closing AND answer_id IS NULL THEN 'BREAK'
                WHEN opening <> previous_closing OR left_out <> 0 THEN 'EXPLAINED'
                WHEN previous_closing IS NULL THEN 'FIRST' ELSE 'FOLLOWS' END,
           previous_date, left_out, answer_id, first_row_date, place, mark
    FROM explained
$$;
