-- The vendor's latest file has the key again.
CREATE OR REPLACE FUNCTION loadgate.key_is_back(waiver loadgate.answers) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT coalesce((SELECT load.key_status IN ('PRESENT', 'PARTIAL') AND arrival.received_at > waiver.given_at
                     FROM loadgate.loads load JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id
                     WHERE load.feed_id = waiver.feed_id AND load.vendor_key = waiver.vendor_key AND load.row_count > 0
                     ORDER BY load.id DESC LIMIT 1), false)
$$;
