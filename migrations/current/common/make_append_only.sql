-- A statement trigger, because row triggers miss TRUNCATE.
CREATE OR REPLACE PROCEDURE loadgate.make_append_only(target regclass) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format(
        'CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON %s
         FOR EACH STATEMENT EXECUTE FUNCTION loadgate.refuse_change()', target);
END $$;
