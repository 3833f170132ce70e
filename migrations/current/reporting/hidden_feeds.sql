-- The restricted feeds whose own view has not been granted to whoever asks. The shared views leave them out, and are
-- barriers, so that no function in a reader's query sees their rows.
CREATE OR REPLACE VIEW loadgate.hidden_feeds AS
SELECT name FROM loadgate.feeds WHERE is_restricted AND NOT EXISTS (
    SELECT FROM pg_class, aclexplode(relacl) given
    WHERE (relnamespace, relname::text) = ('reporting'::regnamespace, name) AND grantee NOT IN (0, relowner)
      AND pg_has_role(grantee, 'USAGE'));
