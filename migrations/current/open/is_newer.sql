-- Whether a load shows that its vendor still has the slot, after the file of `reading` lacked it. A growing file shows
-- that only if it reaches as far, and has some rows that are its own, or as new as that file.
CREATE OR REPLACE FUNCTION loadgate.is_newer(again loadgate.loads, reading bigint, moment timestamptz) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT coalesce(CASE WHEN loadgate.is_retry(loadgate.status_at(again.id, again.status, moment))
                         THEN again.reason NOT IN ('OLDER_FILE', 'REJECTED_BEFORE') AND EXISTS (
                             SELECT FROM loadgate.count_changes WHERE load_id = ANY (again.same_as || again.same_as_together))
                         ELSE EXISTS (SELECT FROM loadgate.count_changes
                                      WHERE load_id = again.id AND (moment IS NULL OR at <= moment)) END, false)
       AND (again.pattern IS DISTINCT FROM 'growing'
            OR coalesce((SELECT max(last_day) FROM loadgate.spans WHERE reading_id = again.reading_id)
                        >= (SELECT max(last_day) FROM loadgate.spans WHERE reading_id = reading), true)
               AND EXISTS (SELECT FROM loadgate.loads own JOIN loadgate.loads source
                             ON source.id = ANY (own.same_as || own.same_as_together
                                                 || CASE WHEN NOT loadgate.is_retry(own.status) THEN own.id END)
                           WHERE own.reading_id = again.reading_id AND source.reading_id >= reading
                             AND loadgate.stores_rows(source.status)))
$$;
