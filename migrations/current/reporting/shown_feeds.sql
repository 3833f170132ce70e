-- Those that the reader may see. A view asks once, so that it takes each feed either as it is kept or afresh.
CREATE OR REPLACE VIEW loadgate.shown_feeds AS
SELECT id AS feed_id, name AS feed, loadgate.kept_through(id) IS NOT NULL AS is_kept FROM loadgate.feeds
WHERE name <> ALL (array(TABLE loadgate.hidden_feeds));
