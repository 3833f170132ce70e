-- As one test, which the planner takes to hold for half of all loads. It takes a status that is worked out to be rare,
-- and then sorts an account's whole history to find its latest load.
CREATE OR REPLACE FUNCTION loadgate.counts_at(load bigint, status text, moment timestamptz) RETURNS boolean LANGUAGE sql STABLE
RETURN CASE WHEN moment IS NULL THEN loadgate.counts(status) ELSE loadgate.counts(loadgate.past_status(load, moment)) END;
