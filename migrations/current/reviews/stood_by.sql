-- It waited only because its file changes another day. 0.2.0 recorded that in its flags alone.
CREATE OR REPLACE FUNCTION loadgate.stood_by(load loadgate.loads) RETURNS boolean LANGUAGE sql IMMUTABLE
    RETURN load.is_bystander OR load.reason = 'WITH_CORRECTION' AND load.flags = '{WITH_CORRECTION}';
