-- What follows from the manifest: how a load stands now, and how it stood.

-- The slot's counted and pending loads that have this one's content.
CREATE FUNCTION loadgate.twins(subject loadgate.loads) RETURNS SETOF loadgate.loads LANGUAGE sql STABLE AS $$
    SELECT other.* FROM loadgate.loads other
    WHERE other.slot_id = subject.slot_id
      AND other.status IN ('ACCEPTED', 'CORRECTION_PENDING')
      AND (other.id = ANY (subject.same_as)
           OR (subject.same_as_together IS NULL AND coalesce(subject.duplicate_of, subject.id) = ANY (other.same_as))
           OR (other.feed_version = subject.feed_version
               AND other.content_fingerprint = subject.content_fingerprint
               AND (subject.key_fingerprint IS NULL OR subject.key_fingerprint = other.key_fingerprint)))
$$;

-- Green means counted: the loads through which this one's content counts now, whatever its own status is.
-- This and the next are PL/pgSQL, which keeps its plans: SQL would plan anew for every load of a list.
CREATE FUNCTION loadgate.counts_as(subject loadgate.loads) RETURNS bigint[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF subject.status = 'ACCEPTED' THEN
        RETURN ARRAY[subject.id];
    ELSIF subject.same_as_together IS NOT NULL THEN
        IF (SELECT bool_and(status = 'ACCEPTED') FROM loadgate.loads WHERE id = ANY (subject.same_as_together)) THEN
            RETURN subject.same_as_together;
        END IF;
    END IF;
    RETURN array(SELECT id FROM loadgate.twins(subject) WHERE status = 'ACCEPTED' ORDER BY id LIMIT 1);
END $$;

CREATE FUNCTION loadgate.standing(subject loadgate.loads) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF cardinality(loadgate.counts_as(subject)) > 0 THEN
        RETURN 'COUNTED';
    END IF;
    RETURN CASE WHEN EXISTS (SELECT FROM loadgate.twins(subject)) THEN 'AWAITING_REVIEW' ELSE 'NOT_COUNTED' END;
END $$;

-- By the trail. Null before the load was decided.
CREATE FUNCTION loadgate.past_status(load bigint, moment timestamptz) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT body::jsonb #>> '{after,status}' FROM loadgate.audit_events
    WHERE load_id = load AND starts_with(action, 'load_') AND at <= moment ORDER BY at DESC, seq DESC LIMIT 1
$$;

-- Here and wherever else a function takes a moment, null means now.
CREATE FUNCTION loadgate.status_at(load bigint, status text, moment timestamptz) RETURNS text LANGUAGE sql STABLE
    RETURN CASE WHEN moment IS NULL THEN status ELSE loadgate.past_status(load, moment) END;

CREATE FUNCTION loadgate.was_open(review bigint, moment timestamptz) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT count(*) FILTER (WHERE action = 'review_opened')
         > count(*) FILTER (WHERE action IN ('review_approved', 'review_rejected', 'review_lapsed'))
    FROM loadgate.audit_events WHERE review_id = review AND (moment IS NULL OR at <= moment)
$$;

-- The vendor's latest file has the key again.
CREATE FUNCTION loadgate.key_is_back(waiver loadgate.waivers) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT coalesce((SELECT load.key_status IN ('PRESENT', 'PARTIAL') AND arrival.received_at > waiver.granted_at
                     FROM loadgate.loads load JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id
                     WHERE load.feed_id = waiver.feed_id AND load.vendor_key = waiver.vendor_key AND load.row_count > 0
                     ORDER BY load.id DESC LIMIT 1), false)
$$;

-- Currency to amount, for a feed's business dates. In canonical form, as the trail has it.
CREATE FUNCTION loadgate.counted_totals(feed bigint, first_day date, last_day date) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT coalesce(jsonb_object_agg(currency, round(amount, greatest(2, min_scale(amount)))::text), '{}') FROM (
        SELECT key AS currency, sum(value::numeric) AS amount FROM loadgate.loads, jsonb_each_text(totals)
        WHERE feed_id = feed AND status = 'ACCEPTED' AND business_date BETWEEN first_day AND last_day GROUP BY key) sums
$$;

-- The slots in which a load's rows stand under a later way of reading them. Only a cache.
CREATE TABLE loadgate.slots_today (
    load_id   bigint NOT NULL REFERENCES loadgate.loads,
    rule      text NOT NULL,
    slot_keys text[] NOT NULL,
    PRIMARY KEY (rule, load_id)
);

-- For a large load, a number for each row's key and amount: sorted, 8 bytes each. `rule` names the key columns. Only a cache.
CREATE TABLE loadgate.key_digests (
    load_id  bigint NOT NULL,
    rule     text NOT NULL,
    position integer NOT NULL,
    digests  bytea NOT NULL,
    PRIMARY KEY (load_id, position)
);
ALTER TABLE loadgate.key_digests ALTER digests SET STORAGE EXTERNAL;
