-- The audit trail, and the guard that every append-only table shares.
-- The schema `loadgate` holds the list of migrations, so it exists already.

-- The one clock, so that all servers agree on it and tests can set it.
CREATE FUNCTION loadgate.clock() RETURNS timestamptz LANGUAGE sql RETURN clock_timestamp();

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

-- For a table whose rows move from state to state, but stay.
CREATE PROCEDURE loadgate.forbid_deletion(target regclass) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format(
        'CREATE TRIGGER stays BEFORE DELETE OR TRUNCATE ON %s FOR EACH STATEMENT EXECUTE FUNCTION loadgate.refuse_change()', target);
END $$;

CREATE TABLE loadgate.audit_events (
    seq        bigint PRIMARY KEY,
    prev       text NOT NULL,
    hash       text NOT NULL,
    -- Text, not jsonb: the hash covers these exact characters.
    body       text NOT NULL,
    -- Copies of the body's fields, for filters.
    at         timestamptz NOT NULL,
    actor      text NOT NULL,
    action     text NOT NULL,
    feed       text,
    vendor_key text,
    arrival_id bigint,
    load_id    bigint,
    review_id  bigint,
    CONSTRAINT hash_covers_body CHECK (hash = encode(sha256(convert_to(prev || body, 'UTF8')), 'hex'))
);
CREATE INDEX ON loadgate.audit_events (at, seq);
CREATE INDEX ON loadgate.audit_events (actor, seq);
CREATE INDEX ON loadgate.audit_events (action, seq);
CREATE INDEX ON loadgate.audit_events (feed, seq);
CREATE INDEX ON loadgate.audit_events (load_id) WHERE load_id IS NOT NULL;
CREATE INDEX ON loadgate.audit_events (review_id) WHERE review_id IS NOT NULL;
CALL loadgate.make_append_only('loadgate.audit_events');

-- One row. Every change locks it last, so events are numbered in commit order and without gaps.
CREATE TABLE loadgate.audit_head (
    singleton boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    seq       bigint NOT NULL,
    hash      text NOT NULL,
    at        timestamptz NOT NULL
);
INSERT INTO loadgate.audit_head (seq, hash, at) VALUES (0, repeat('0', 64), '-infinity');
CALL loadgate.forbid_deletion('loadgate.audit_head');
