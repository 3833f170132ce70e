-- Each load is `filed` in one period. It is `asked` for in every other that it has rows of, or may have had.
WITH filed AS (
    SELECT id FROM loadgate.filed_loads WHERE feed_id = $1 AND day BETWEEN $2 AND $3
), asked AS (
    TABLE filed
    UNION SELECT id FROM loadgate.loads
          WHERE feed_id = $1 AND row_count > 0 AND first_row_date <= $3 AND loadgate.last_day_of(business_date, row_dates) >= $2
    UNION SELECT load_id FROM loadgate.quarantined_days WHERE feed_id = $1 AND day BETWEEN $2 AND $3
    UNION SELECT load_id FROM loadgate.quarantines
          WHERE feed_id = $1 AND business_date IS NULL AND received_on BETWEEN $2 AND $3 + 7
            AND NOT EXISTS (SELECT FROM loadgate.quarantined_days days WHERE days.load_id = quarantines.load_id)
)
