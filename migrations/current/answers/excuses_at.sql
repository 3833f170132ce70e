-- A retired vendor whose file counts again is expected again.
CREATE OR REPLACE FUNCTION loadgate.excuses_at(feed bigint, moment timestamptz)
RETURNS TABLE (id bigint, vendor_key text, is_retirement boolean, since date, through date) LANGUAGE sql STABLE AS $$
    SELECT answer.id, days.vendor_key, days.last_day IS NULL, days.first_day, coalesce(days.last_day, (
               SELECT min(business_date) FROM loadgate.sent_loads load
               WHERE feed_id = feed AND load.vendor_key = days.vendor_key AND business_date >= days.first_day
                 AND loadgate.counts_at(load.id, status, moment)), 'infinity')
    FROM loadgate.answers_at(moment) answer,
         LATERAL (SELECT * FROM loadgate.excused_days WHERE answer_id = answer.id OFFSET 0) days
    WHERE feed_id = feed AND kind = 'ABSENT'
$$;
