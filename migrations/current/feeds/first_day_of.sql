-- The day on which it was added, or its earliest business date.
CREATE OR REPLACE FUNCTION loadgate.first_day_of(feed bigint, moment timestamptz) RETURNS date LANGUAGE sql STABLE AS $$
    SELECT least((SELECT (applied_at AT TIME ZONE 'UTC')::date FROM loadgate.feed_versions
                  WHERE feed_id = feed AND version = 1),
                 (SELECT business_date FROM loadgate.loads
                  WHERE feed_id = feed AND (loadgate.status_at(id, status, moment)
                                                NOT IN ('QUARANTINED', 'REJECTED', 'DUPLICATE_RETRY')
                                            OR reason = 'KEY_MISSING')
                    AND NOT loadgate.is_overtaken(loadgate.status_at(id, status, moment), review_id, superseded_by)
                  ORDER BY business_date LIMIT 1))
$$;
