-- A gap closes when its load is confirmed or ceases to count, the vendor sends that day again, or the file is rejected.
CREATE OR REPLACE FUNCTION loadgate.open_gaps(moment timestamptz) RETURNS SETOF loadgate.gaps LANGUAGE sql STABLE AS $$
    SELECT gap.* FROM loadgate.gaps gap JOIN loadgate.loads load ON load.id = gap.load_id
    WHERE (moment IS NULL OR gap.at <= moment) AND loadgate.counts(loadgate.status_at(load.id, load.status, moment))
      AND NOT EXISTS (SELECT FROM loadgate.confirmations WHERE load_id = load.id AND (moment IS NULL OR at <= moment))
      AND NOT EXISTS (SELECT FROM loadgate.loads WHERE slot_id = load.slot_id AND reading_id > gap.reading_id
                                                   AND loadgate.is_retry(loadgate.status_at(id, status, moment))
                                                   AND load.id = ANY (same_as || same_as_together))
      AND NOT EXISTS (SELECT FROM loadgate.loads WHERE reading_id = gap.reading_id
                                                   AND loadgate.status_at(id, status, moment) = 'REJECTED')
$$;
