CREATE OR REPLACE FUNCTION loadgate.version_at(feed bigint, moment timestamptz) RETURNS integer LANGUAGE sql STABLE
    RETURN (SELECT max(version) FROM loadgate.feed_versions WHERE feed_id = feed AND (moment IS NULL OR applied_at <= moment));
