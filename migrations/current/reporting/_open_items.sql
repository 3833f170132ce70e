CREATE OR REPLACE VIEW reporting._open_items WITH (security_barrier) AS
SELECT * FROM loadgate.reported_items()
WHERE feed <> ALL (array(TABLE loadgate.hidden_feeds))
  AND id <> ALL (array(SELECT id FROM loadgate.hidden_feeds JOIN loadgate.tie_items ON other_feed = name
                       WHERE state NOT IN ('MATCHED', 'EXPLAINED')));
CALL loadgate.offer_view('open_items');
