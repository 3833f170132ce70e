CREATE OR REPLACE VIEW reporting._ties AS
SELECT feed, tie, vendor, business_date, batch, currency, expected, found,
       loadgate.tie_state(state, due_by) COLLATE "default" AS state, other_load_id, other_source_line, fee
FROM loadgate.tie_items;
CALL loadgate.offer_view('ties');
