-- Refused files that have been neither read again nor settled by a later file, each with its answer if it has one.
-- One with card numbers stands until it is erased, or its bytes have passed.
CREATE OR REPLACE FUNCTION loadgate.standing_quarantines(moment timestamptz)
RETURNS TABLE (load_id bigint, feed_id bigint, vendor text, vendor_key text, business_date date, received_on date,
               arrival_id bigint, reason text, file_sha256 text, received_at timestamptz, has_no_other_days boolean,
               answer_id bigint)
LANGUAGE sql STABLE AS $$
    SELECT load_id, feed_id, vendor, vendor_key, business_date, received_on, arrival_id, reason, file_sha256, received_at,
           has_no_other_days, (SELECT id FROM loadgate.answer_to('QUARANTINE ' || held.load_id, moment))
    FROM loadgate.quarantines held
    WHERE (moment IS NULL OR loadgate.past_status(load_id, moment) IS NOT NULL)
      AND CASE WHEN reason <> 'CARD_NUMBERS' THEN NOT EXISTS (
              SELECT FROM loadgate.settlements WHERE load_id = held.load_id AND (moment IS NULL OR at <= moment))
          ELSE NOT EXISTS (SELECT FROM loadgate.arrivals own JOIN loadgate.erasures ON review_id = loadgate.erased_by(own)
                           WHERE own.id = held.arrival_id AND (moment IS NULL OR erased_at <= moment))
           AND NOT EXISTS (SELECT FROM loadgate.arrivals later JOIN loadgate.loads ON loads.arrival_id = later.id
                           WHERE (later.feed_id, later.file_sha256) = (held.feed_id, held.file_sha256)
                             AND loads.id > held.load_id AND loads.slot_id IS NOT NULL
                             AND (moment IS NULL OR loadgate.past_status(loads.id, moment) IS NOT NULL)) END
      AND NOT EXISTS (SELECT FROM loadgate.readings
                      WHERE arrival_id = held.arrival_id AND id > held.reading_id AND reopening_comment IS NOT NULL
                        AND (moment IS NULL OR read_at <= moment))
$$;
