-- With a plain equality, Postgres may walk back through every other feed's arrivals to find a quiet feed's last.
CREATE OR REPLACE FUNCTION loadgate.last_arrival_at(feed bigint) RETURNS timestamptz LANGUAGE sql STABLE
RETURN (SELECT received_at FROM loadgate.arrivals WHERE feed_id BETWEEN feed AND feed ORDER BY feed_id DESC, id DESC LIMIT 1);
