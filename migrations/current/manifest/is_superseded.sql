CREATE OR REPLACE FUNCTION loadgate.is_superseded(status text) RETURNS boolean IMMUTABLE PARALLEL SAFE
    RETURN status = 'SUPERSEDED';
