CREATE OR REPLACE FUNCTION loadgate.only_move_forward() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    moving CONSTANT text[] := '{status, is_addition, superseded_by}';
BEGIN
    IF (OLD.status, NEW.status) NOT IN (('CORRECTION_PENDING', 'ACCEPTED'), ('CORRECTION_PENDING', 'REJECTED'),
                                        ('CORRECTION_PENDING', 'SUPERSEDED'),
                                        ('ACCEPTED', 'SUPERSEDED'), ('ACCEPTED', 'WITHDRAWN'))
        OR to_jsonb(OLD) - moving <> to_jsonb(NEW) - moving
    THEN
        IF loadgate.is_erasing() THEN
            RETURN NEW;
        END IF;
        RAISE EXCEPTION 'this change to load % is refused: only its status changes, and only forward', OLD.id;
    END IF;
    RETURN NEW;
END $$;
