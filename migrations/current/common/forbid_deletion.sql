-- For a table whose rows move from state to state, but stay.
CREATE OR REPLACE PROCEDURE loadgate.forbid_deletion(target regclass) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format(
        'CREATE TRIGGER stays BEFORE DELETE OR TRUNCATE ON %s FOR EACH STATEMENT EXECUTE FUNCTION loadgate.refuse_change()', target);
END $$;
