-- The audit trail, and the guard that every append-only table shares.
-- The schema `loadgate` holds the list of migrations, so it exists already.

CREATE FUNCTION loadgate.refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% on %.% is refused: the table is append-only', TG_OP, TG_TABLE_SCHEMA, TG_TABLE_NAME;
END $$;

-- A statement trigger, because row triggers miss TRUNCATE.
CREATE PROCEDURE loadgate.make_append_only(target regclass) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format(
        'CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON %s
         FOR EACH STATEMENT EXECUTE FUNCTION loadgate.refuse_change()', target);
END $$;

CREATE TABLE loadgate.audit_events (
    seq    bigint PRIMARY KEY,
    prev   text NOT NULL,
    hash   text NOT NULL,
    -- Text, not jsonb: the hash covers these exact characters.
    body   text NOT NULL,
    -- Copies of the body's fields, for filters.
    at     timestamptz NOT NULL,
    feed   text,
    CONSTRAINT hash_covers_body CHECK (hash = encode(sha256(convert_to(prev || body, 'UTF8')), 'hex'))
);
CREATE INDEX ON loadgate.audit_events (at);
CREATE INDEX ON loadgate.audit_events (feed, seq);
CALL loadgate.make_append_only('loadgate.audit_events');

-- One row. Every change locks it last, so events are numbered in commit order and without gaps.
CREATE TABLE loadgate.audit_head (
    singleton boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    seq       bigint NOT NULL,
    hash      text NOT NULL,
    at        timestamptz NOT NULL
);
INSERT INTO loadgate.audit_head (seq, hash, at) VALUES (0, repeat('0', 64), '-infinity');
CREATE TRIGGER stays BEFORE DELETE OR TRUNCATE ON loadgate.audit_head
    FOR EACH STATEMENT EXECUTE FUNCTION loadgate.refuse_change();
