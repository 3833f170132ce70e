-- It never counted, and nobody rejected it. 0.2.0 gave such a load the status REJECTED.
CREATE OR REPLACE FUNCTION loadgate.is_overtaken(status text, review bigint, successor bigint) RETURNS boolean
LANGUAGE sql STABLE
    RETURN CASE WHEN status IN ('SUPERSEDED', 'REJECTED') AND review IS NOT NULL
                THEN EXISTS (SELECT FROM loadgate.reviews WHERE id = review AND state = 'LAPSED')
                     OR EXISTS (SELECT FROM loadgate.loads WHERE id = successor AND review_id = review)
                ELSE false END;
