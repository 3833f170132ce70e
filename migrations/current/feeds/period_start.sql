-- The first day of the week or month for which one file is owed.
CREATE OR REPLACE FUNCTION loadgate.period_start(schedule text, day date) RETURNS date IMMUTABLE PARALLEL SAFE
RETURN CASE schedule WHEN 'weekly' THEN date_trunc('week', day::timestamp)::date
                     WHEN 'monthly' THEN date_trunc('month', day::timestamp)::date END;
