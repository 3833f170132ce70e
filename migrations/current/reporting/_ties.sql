CREATE OR REPLACE VIEW loadgate.ties AS
SELECT feed, tie, vendor, business_date, batch, currency, expected, found,
       loadgate.tie_state(state, due_by) COLLATE "default" AS state, other_load_id, other_source_line, fee, other_feed
FROM loadgate.tie_items;

CREATE OR REPLACE VIEW reporting._ties WITH (security_barrier) AS
SELECT feed, tie, vendor, business_date, batch, currency, expected, found, state, other_load_id, other_source_line, fee
FROM loadgate.ties WHERE NOT ARRAY[feed, other_feed] && array(TABLE loadgate.hidden_feeds);
CALL loadgate.offer_view('ties');
