-- All that a feed's days follow from, but for what counts, the clock and the items that are few. Each fact has the first
-- day that it bears on, so that `keep_days` need not know which act has changed it.
CREATE OR REPLACE FUNCTION loadgate.premises(feed bigint) RETURNS TABLE (day date, digest text) LANGUAGE sql STABLE AS $$
    SELECT coalesce(day, '-infinity'), md5(fact) FROM (
        SELECT NULL::date, version::text FROM loadgate.feeds WHERE id = feed
        UNION ALL SELECT NULL, archiving::text FROM loadgate.archivings archiving WHERE feed_id = feed
        UNION ALL SELECT NULL, sole::text FROM loadgate.sole_vendor(feed, NULL) sole
        UNION ALL SELECT first_day, owing::text FROM loadgate.owing_vendors(feed, NULL) owing
        UNION ALL SELECT since, excuse::text FROM loadgate.excuses_at(feed, NULL) excuse
        UNION ALL SELECT first_day, 'answer ' || id FROM loadgate.answers_at(NULL) WHERE feed_id = feed AND kind = 'BREAK'
        UNION ALL SELECT least(first_row_date, business_date), 'pending ' || id FROM loadgate.loads
                  WHERE feed_id = feed AND loadgate.is_pending(status)
        UNION ALL SELECT business_date, (load_id, answer_id)::text FROM loadgate.standing_quarantines(NULL)
                  WHERE feed_id = feed AND business_date IS NOT NULL
        UNION ALL SELECT loadgate.latest_counted_date(feed, vendor_key, NULL) - open_days, vendor_key
                  FROM loadgate.calendar_at(feed, NULL), loadgate.vendors_of(feed) WHERE open_days IS NOT NULL
    ) facts (day, fact)
$$;
