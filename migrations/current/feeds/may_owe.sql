-- Whether a file can fall due on that day. Under `weekly` and `monthly`, it is the last of its period.
CREATE OR REPLACE FUNCTION loadgate.may_owe(calendar loadgate.calendars, day date) RETURNS boolean LANGUAGE sql IMMUTABLE
    RETURN CASE calendar.schedule WHEN 'daily' THEN loadgate.expects(calendar, day)
                                  WHEN 'weekly' THEN date_part('isodow', day) = 7
                                  WHEN 'monthly' THEN date_part('day', day + 1) = 1
                                  ELSE calendar.schedule = 'gap' END;
