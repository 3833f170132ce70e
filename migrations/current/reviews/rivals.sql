-- The loads that a load takes the place of, if they count when it is approved. Those of a slot that is spelled almost
-- like its own may have begun to count after it arrived.
CREATE OR REPLACE VIEW loadgate.rivals AS
SELECT new.id AS new_id, old.id AS old_id, old.status AS old_status, old.slot_id <> new.slot_id AS is_elsewhere
FROM loadgate.loads new, LATERAL (
    SELECT id, status, slot_id FROM loadgate.loads WHERE slot_id = new.slot_id AND id <> new.id
    UNION
    SELECT id, status, slot_id FROM loadgate.loads WHERE id = ANY (new.supersedes)
    UNION
    SELECT other.id, other.status, other.slot_id FROM loadgate.slots own
    JOIN loadgate.slots alike ON (alike.loose_key, alike.feed_id) = (own.loose_key, own.feed_id) AND alike.id <> own.id
    JOIN loadgate.loads other ON other.slot_id = alike.id
    WHERE own.id = new.slot_id
      AND NOT EXISTS (SELECT FROM loadgate.loads WHERE slot_id = alike.id AND reading_id = new.reading_id)
) old;
