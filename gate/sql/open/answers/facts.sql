SELECT (SELECT max(id) FROM loadgate.readings) AS seen_reading,
       EXISTS (SELECT FROM loadgate.periods, unnest($2::date[], $3::date[]) AS asked (since, through)
               WHERE feed_id = $1 AND reopened_at IS NULL AND first_day <= coalesce(through, 'infinity') AND last_day >= since)
           AS "is_closed!"
