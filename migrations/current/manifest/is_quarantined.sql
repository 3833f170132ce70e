CREATE OR REPLACE FUNCTION loadgate.is_quarantined(status text) RETURNS boolean IMMUTABLE PARALLEL SAFE
    RETURN status = 'QUARANTINED';
