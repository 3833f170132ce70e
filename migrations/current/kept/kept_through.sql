-- The last day that is kept for a feed, or null unless what is kept holds now. Any event of the feed ends that, and so
-- does a deadline. A transaction that has written may be in the middle of a change, so it trusts nothing kept.
-- A view runs a function with its reader's rights, so this has its own.
CREATE OR REPLACE FUNCTION loadgate.kept_through(feed bigint) RETURNS date
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN (SELECT through FROM loadgate.kept_feeds kept JOIN loadgate.feeds ON id = feed_id
            WHERE feed_id = $1 AND holds @> loadgate.clock() AND pg_current_xact_id_if_assigned() IS NULL
              AND seq >= coalesce((SELECT event.seq FROM loadgate.audit_events event WHERE event.feed BETWEEN name AND name
                                   ORDER BY event.feed DESC, event.seq DESC LIMIT 1), 0));
END $$;
