-- What counts: slots, loads and the reviews that move them.

-- `key` is vendor, date and batch as one text, because a null would defeat the unique index.
CREATE TABLE loadgate.slots (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    feed_id bigint NOT NULL REFERENCES loadgate.feeds,
    key     text NOT NULL,
    UNIQUE (feed_id, key)
);
CALL loadgate.make_append_only('loadgate.slots');

CREATE TABLE loadgate.reviews (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    feed_id    bigint NOT NULL REFERENCES loadgate.feeds,
    kind       text NOT NULL CHECK (kind IN ('CORRECTION', 'WITHDRAWAL', 'PERIOD_REOPENING')),
    state      text NOT NULL DEFAULT 'OPEN' CHECK (state IN ('OPEN', 'APPROVED', 'REJECTED', 'LAPSED')),
    version    integer NOT NULL DEFAULT 1,
    maker_ids  bigint[] NOT NULL CHECK (cardinality(maker_ids) > 0),
    opened_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- The loads that counted in its slots when it was decided, so that its diff stays what was seen.
    against    bigint[],
    CONSTRAINT decided_against_something CHECK ((state = 'OPEN') = (against IS NULL))
);
CREATE INDEX ON loadgate.reviews (state, id);
CREATE TRIGGER stays BEFORE DELETE OR TRUNCATE ON loadgate.reviews
    FOR EACH STATEMENT EXECUTE FUNCTION loadgate.refuse_change();

CREATE TABLE loadgate.review_decisions (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    review_id  bigint NOT NULL REFERENCES loadgate.reviews,
    version    integer NOT NULL,
    user_id    bigint NOT NULL REFERENCES loadgate.users,
    action     text NOT NULL CHECK (action IN ('replacement', 'addition', 'rejection')),
    comment    text NOT NULL,
    decided_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX ON loadgate.review_decisions (review_id);
CALL loadgate.make_append_only('loadgate.review_decisions');

CREATE TABLE loadgate.loads (
    id                  bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    reading_id          bigint NOT NULL REFERENCES loadgate.readings,
    arrival_id          bigint NOT NULL REFERENCES loadgate.arrivals,
    feed_id             bigint NOT NULL,
    feed_version        integer NOT NULL,
    slot_id             bigint REFERENCES loadgate.slots,
    vendor              text,
    -- The vendor in upper case, made by Loadgate: upper() depends on the database's locale.
    vendor_key          text,
    business_date       date,
    batch               text,
    first_row_date      date,
    row_count           bigint NOT NULL,
    -- Currency to amount, and currency to rows.
    totals              jsonb NOT NULL,
    currency_rows       jsonb NOT NULL,
    key_status          text CHECK (key_status IN ('NONE', 'PRESENT', 'PARTIAL', 'MISSING', 'WAIVED')),
    content_fingerprint text,
    key_fingerprint     text,
    status              text NOT NULL CHECK (status IN
        ('ACCEPTED', 'DUPLICATE_RETRY', 'CORRECTION_PENDING', 'QUARANTINED', 'REJECTED', 'SUPERSEDED', 'WITHDRAWN')),
    reason              text NOT NULL,
    flags               text[] NOT NULL DEFAULT '{}',
    message             text NOT NULL,
    duplicate_of        bigint REFERENCES loadgate.loads,
    -- The slot's earlier loads with the same content, under whichever feed version.
    same_as             bigint[] NOT NULL,
    -- The counted loads that together had the same content.
    same_as_together    bigint[],
    review_id           bigint REFERENCES loadgate.reviews,
    is_addition         boolean NOT NULL DEFAULT false,
    superseded_by       bigint REFERENCES loadgate.loads,
    FOREIGN KEY (feed_id, feed_version) REFERENCES loadgate.feed_versions,
    CONSTRAINT only_quarantines_lack_a_slot CHECK ((status = 'QUARANTINED') = (slot_id IS NULL)),
    CONSTRAINT read_loads_are_whole CHECK (status = 'QUARANTINED'
        OR num_nulls(vendor, vendor_key, business_date, first_row_date, key_status, content_fingerprint) = 0),
    CONSTRAINT duplicates_name_their_original CHECK ((status = 'DUPLICATE_RETRY') = (duplicate_of IS NOT NULL)),
    CONSTRAINT superseded_loads_name_their_successor CHECK ((status = 'SUPERSEDED') = (superseded_by IS NOT NULL)),
    CONSTRAINT people_decide_through_a_review
        CHECK (review_id IS NOT NULL OR NOT (is_addition OR status IN ('CORRECTION_PENDING', 'REJECTED')))
);
CREATE UNIQUE INDEX one_counted_load_per_slot ON loadgate.loads (slot_id) WHERE status = 'ACCEPTED' AND NOT is_addition;
CREATE INDEX ON loadgate.loads (slot_id, status);
CREATE INDEX ON loadgate.loads (arrival_id);
CREATE INDEX ON loadgate.loads (feed_id, vendor_key, business_date);
CREATE INDEX ON loadgate.loads (feed_id, vendor_key, id);
CREATE INDEX ON loadgate.loads (review_id) WHERE review_id IS NOT NULL;
CREATE INDEX ON loadgate.loads (content_fingerprint text_pattern_ops);

CREATE FUNCTION loadgate.only_move_forward() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    moving CONSTANT text[] := '{status, is_addition, superseded_by}';
BEGIN
    IF (OLD.status, NEW.status) NOT IN (('CORRECTION_PENDING', 'ACCEPTED'), ('CORRECTION_PENDING', 'REJECTED'),
                                        ('ACCEPTED', 'SUPERSEDED'), ('ACCEPTED', 'WITHDRAWN'))
        OR to_jsonb(OLD) - moving <> to_jsonb(NEW) - moving
    THEN
        RAISE EXCEPTION 'this change to load % is refused: only its status changes, and only forward', OLD.id;
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER only_move_forward BEFORE UPDATE ON loadgate.loads
    FOR EACH ROW EXECUTE FUNCTION loadgate.only_move_forward();
CREATE TRIGGER stays BEFORE DELETE OR TRUNCATE ON loadgate.loads
    FOR EACH STATEMENT EXECUTE FUNCTION loadgate.refuse_change();

-- Other content that has reached an open review's slots. Each moves its version once, so retries cannot starve it.
CREATE TABLE loadgate.review_rivals (
    review_id bigint NOT NULL REFERENCES loadgate.reviews,
    load_id   bigint NOT NULL REFERENCES loadgate.loads,
    PRIMARY KEY (review_id, load_id)
);
CALL loadgate.make_append_only('loadgate.review_rivals');

-- When each load began and ceased to count. Written under the audit lock, so `position` is commit order.
CREATE TABLE loadgate.count_changes (
    position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    load_id  bigint NOT NULL REFERENCES loadgate.loads,
    counts   boolean NOT NULL,
    at       timestamptz NOT NULL,
    UNIQUE (load_id, counts)
);
CALL loadgate.make_append_only('loadgate.count_changes');

-- Green means counted: whether a load's content counts now, whatever its own status is.
CREATE FUNCTION loadgate.standing(subject loadgate.loads) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN subject.status = 'ACCEPTED' THEN 'COUNTED'
        WHEN (SELECT bool_and(status = 'ACCEPTED') FROM loadgate.loads WHERE id = ANY (subject.same_as_together))
            THEN 'COUNTED'
        ELSE (
            SELECT CASE WHEN bool_or(other.status = 'ACCEPTED') THEN 'COUNTED'
                        WHEN count(*) > 0 THEN 'AWAITING_REVIEW'
                        ELSE 'NOT_COUNTED' END
            FROM loadgate.loads other
            WHERE other.slot_id = subject.slot_id
              AND other.status IN ('ACCEPTED', 'CORRECTION_PENDING')
              AND (other.id = ANY (subject.same_as)
                   OR (subject.same_as_together IS NULL AND coalesce(subject.duplicate_of, subject.id) = ANY (other.same_as))
                   OR (other.feed_version = subject.feed_version
                       AND other.content_fingerprint = subject.content_fingerprint
                       AND (subject.key_fingerprint IS NULL OR subject.key_fingerprint = other.key_fingerprint))))
    END
$$;
