-- The files that rested on a review, the newest first, with those loads of theirs that did. Of the same bytes, the last.
-- A file that a person has had read again since is theirs to decide.
WITH closed AS MATERIALIZED (SELECT id, slot_id, arrival_id FROM loadgate.loads WHERE review_id = $1),
resting AS (
    SELECT load.id, load.reading_id, load.arrival_id, load.feed_version FROM loadgate.loads load
    WHERE load.slot_id IN (SELECT slot_id FROM closed) AND load.reason IN ('SAME_CONTENT', 'CONTAINED')
      AND (duplicate_of || same_as_together) && array(SELECT id FROM closed)
      AND NOT (load.reason = 'SAME_CONTENT' AND load.slot_id = ANY ($2))
      AND NOT EXISTS (SELECT FROM loadgate.loads WHERE slot_id = load.slot_id AND in_place_of = load.id)
      AND NOT EXISTS (SELECT FROM loadgate.readings WHERE arrival_id = load.arrival_id AND id > load.reading_id)
)
SELECT * FROM (
    SELECT DISTINCT ON (file_sha256) arrival.id, reading.id AS reading, min(feed_version) AS "feed_version!", edition, filename,
           loadgate.content_of(arrival) AS "sha256!", execution_date, stated_vendor,
           omitted_lines AS "omitted: Json<Vec<At>>", array_agg(resting.id) AS "loads!"
    FROM resting JOIN loadgate.arrivals arrival ON arrival.id = resting.arrival_id
    JOIN loadgate.readings reading ON reading.id = reading_id
    WHERE file_sha256 NOT IN (SELECT file_sha256 FROM loadgate.arrivals WHERE id IN (SELECT arrival_id FROM closed))
      AND loadgate.erased_by(arrival) IS NULL
    GROUP BY arrival.id, reading.id ORDER BY file_sha256, arrival.id DESC) file
ORDER BY id DESC
