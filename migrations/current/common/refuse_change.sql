CREATE OR REPLACE FUNCTION loadgate.refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF loadgate.is_erasing() THEN
        RETURN NULL;
    END IF;
    RAISE EXCEPTION '% on %.% is refused: the table is append-only', TG_OP, TG_TABLE_SCHEMA, TG_TABLE_NAME;
END $$;
