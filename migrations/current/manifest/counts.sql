-- Queries ask these instead of spelling statuses. The planner inlines them, so partial indexes still serve.
CREATE OR REPLACE FUNCTION loadgate.counts(status text) RETURNS boolean IMMUTABLE PARALLEL SAFE RETURN status = 'ACCEPTED';
