-- A view runs a function with its reader's rights, so this has its own.
CREATE OR REPLACE FUNCTION loadgate.reported_items()
RETURNS TABLE (id text, kind text, feed text, vendor text, first_day date, last_day date, money jsonb, sentence text)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off AS $$
    SELECT listed.id, (item).kind, feed.name, (item).vendor, (item).first_day, (item).last_day, coalesce((item).money, '{}'),
           (item).sentence
    FROM loadgate.feeds feed, loadgate.listed_items(feed.id, NULL, NULL, NULL, false) listed WHERE (item).answer_id IS NULL
$$;
