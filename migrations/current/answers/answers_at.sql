-- Those in force.
CREATE OR REPLACE FUNCTION loadgate.answers_at(moment timestamptz) RETURNS SETOF loadgate.answers LANGUAGE sql STABLE AS $$
    SELECT * FROM loadgate.answers
    WHERE in_force_at <= coalesce(moment, 'infinity') AND (revoked_at IS NULL OR revoked_at > moment)
$$;
