-- An amount as the trail and the API write it.
CREATE OR REPLACE FUNCTION loadgate.canonical(amount numeric) RETURNS text IMMUTABLE PARALLEL SAFE
RETURN round(amount, greatest(2, min_scale(amount)))::text;
