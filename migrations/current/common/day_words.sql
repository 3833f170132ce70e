CREATE OR REPLACE FUNCTION loadgate.day_words(day date) RETURNS text STABLE PARALLEL SAFE
RETURN to_char(day::timestamp, 'FMDD FMMonth YYYY');
