-- `feeds` is a `Scope`: null for all feeds, and an empty list for none.
CREATE OR REPLACE FUNCTION loadgate.is_among(feed text, feeds text[]) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN feeds IS NULL OR feed = ANY (feeds);
