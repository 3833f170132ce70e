CREATE OR REPLACE FUNCTION loadgate.answer_to(mark text, moment timestamptz) RETURNS SETOF loadgate.answers
LANGUAGE sql STABLE ROWS 1 AS $$
    SELECT * FROM (SELECT * FROM loadgate.answers_at(moment) WHERE marks @> ARRAY[mark] OFFSET 0) given
    ORDER BY id DESC LIMIT 1
$$;
