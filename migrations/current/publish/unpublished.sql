-- The changes that a copy lacks. This is the one definition of being behind.
CREATE OR REPLACE FUNCTION loadgate.unpublished(copy loadgate.publications)
RETURNS TABLE (at timestamptz, first_day date, last_day date) LANGUAGE sql STABLE AS $$
    SELECT change.at, least(first_row_date, business_date), loadgate.last_day_of(business_date, row_dates)
    FROM loadgate.count_changes change JOIN loadgate.loads load ON load.id = load_id
    WHERE change.position > copy.position AND feed_id = (SELECT id FROM loadgate.feeds WHERE name = copy.feed)
    UNION ALL
    SELECT copy.seen_at, '-infinity', 'infinity' WHERE copy.generation IS DISTINCT FROM loadgate.generation()
    UNION ALL
    SELECT applied_at, '-infinity', 'infinity' FROM loadgate.feed_versions
    WHERE feed_id = (SELECT id FROM loadgate.feeds WHERE name = copy.feed) AND version > copy.feed_version
    UNION ALL
    SELECT max(erased_at), '-infinity', 'infinity' FROM loadgate.erasures HAVING count(erased_at) > copy.erasures
$$;
