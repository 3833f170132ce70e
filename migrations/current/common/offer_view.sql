-- A feed may be named like a new view, and keeps its name. No feed's name starts with `_`.
CREATE OR REPLACE PROCEDURE loadgate.offer_view(name text) LANGUAGE plpgsql AS $$
BEGIN
    IF to_regclass('reporting.' || name) IS NULL THEN
        EXECUTE format('CREATE VIEW reporting.%I AS TABLE reporting.%I', name, '_' || name);
    END IF;
END $$;
