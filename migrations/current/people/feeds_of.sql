-- What the feeds that a user, a channel or a copy is given come to. Null or a `*` gives all but the restricted ones.
CREATE OR REPLACE FUNCTION loadgate.feeds_of(given text[]) RETURNS text[] LANGUAGE sql STABLE
RETURN CASE WHEN NOT loadgate.is_among('*', given) THEN given
            WHEN EXISTS (SELECT FROM loadgate.feeds WHERE is_restricted AND name <> ALL (coalesce(given, '{}')))
            THEN array(SELECT name FROM loadgate.feeds WHERE NOT is_restricted OR name = ANY (given) ORDER BY name) END;
