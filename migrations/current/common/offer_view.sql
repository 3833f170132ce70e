-- A feed may be named like a new view, and keeps its name. No feed's name starts with `_`.
CREATE OR REPLACE PROCEDURE loadgate.offer_view(name text) LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM loadgate.feeds feed WHERE feed.name = $1) THEN
        EXECUTE format('CREATE OR REPLACE VIEW reporting.%I AS TABLE reporting.%I', name, '_' || name);
    END IF;
END $$;
