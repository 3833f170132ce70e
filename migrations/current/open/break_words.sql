CREATE OR REPLACE FUNCTION loadgate.break_words(day date, previous date, difference numeric, currency text, is_open boolean)
RETURNS text LANGUAGE sql STABLE AS $$
    SELECT format('The statement of %s opens %s %s where %s closed.', to_char(day::timestamp, 'FMDD FMMonth'),
                  loadgate.money_words(jsonb_build_object(currency, loadgate.canonical(abs(difference)))),
                  CASE WHEN difference < 0 THEN 'below' ELSE 'above' END,
                  CASE WHEN previous = day THEN 'another of that day' ELSE to_char(previous::timestamp, 'FMDD FMMonth') END)
           || CASE WHEN NOT is_open THEN ''
                   WHEN day - previous < 2 THEN ' Entries may be missing, or count twice.'
                   WHEN day - previous = 2 THEN format(' One for %s may be missing.', first_missing)
                   ELSE format(' One or more for %s to %s may be missing.', first_missing,
                               to_char((day - 1)::timestamp, 'FMDD FMMonth')) END
    FROM to_char((previous + 1)::timestamp, 'FMDD FMMonth') first_missing WHERE difference <> 0
$$;
