INSERT INTO loadgate.tie_items (
    id, feed, tie, vendor, business_date, batch, currency, expected, found, state, load_id, due_by, other_feed,
    other_load_id, other_source_line, other_date, other_text, explanation_id, sentence, fee, is_pooled, named_amounts)
SELECT
    id, feed, tie, vendor, business_date, batch, currency, expected, found, state, load_id, due_by, other_feed,
    other_load_id, other_source_line, other_date, other_text, explanation_id, sentence, fee, is_pooled, named_amounts
FROM jsonb_populate_recordset(NULL::loadgate.tie_items, $1)
