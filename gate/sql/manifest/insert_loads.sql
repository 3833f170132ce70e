INSERT INTO loadgate.loads (
    reading_id, arrival_id, feed_id, id, feed_version, slot_id, vendor, vendor_key, business_date, batch,
    first_row_date, row_count, totals, currency_rows, key_status, content_fingerprint, key_fingerprint,
    status, reason, flags, flag_notes, unusual_volume, supersedes, message, duplicate_of, same_as, same_as_together,
    review_id, row_dates, lessons, pattern, is_addition, is_partial, whole, key_sharers, carried_from, left_out_lines,
    opening, closing, is_bystander, in_place_of)
SELECT $1, $2, $3, id, feed_version, slot_id, vendor, vendor_key, business_date, batch,
    first_row_date, row_count, totals, currency_rows, key_status, content_fingerprint, key_fingerprint,
    status, reason, flags, flag_notes, unusual_volume, supersedes, message, duplicate_of, same_as, same_as_together,
    review_id, row_dates, coalesce(lessons, '{}'), pattern, coalesce(is_addition, false), coalesce(is_partial, false),
    whole, key_sharers, carried_from, left_out_lines,
    opening, closing, coalesce(is_bystander, false), in_place_of
FROM jsonb_populate_recordset(NULL::loadgate.loads, $4)
