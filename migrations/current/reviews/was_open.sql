CREATE OR REPLACE FUNCTION loadgate.was_open(review bigint, moment timestamptz) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT count(*) FILTER (WHERE action = 'review_opened')
         > count(*) FILTER (WHERE action IN ('review_approved', 'review_rejected', 'review_lapsed'))
    FROM loadgate.audit_events WHERE review_id = review AND (moment IS NULL OR at <= moment)
$$;
