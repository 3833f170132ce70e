-- The open reviews of earlier files that hold nothing outside the slots of this review's file.
WITH own AS (
    SELECT slot_id, arrival_id FROM loadgate.loads
    WHERE reading_id = (SELECT min(reading_id) FROM loadgate.loads WHERE review_id = $1)
)
SELECT review_id AS "id!" FROM loadgate.loads
WHERE review_id < $1 AND arrival_id < (SELECT min(arrival_id) FROM own) AND review_id IN (
    SELECT review_id FROM loadgate.loads WHERE slot_id IN (SELECT slot_id FROM own) AND loadgate.is_pending(status))
GROUP BY review_id HAVING bool_and(slot_id IN (SELECT slot_id FROM own)) ORDER BY review_id
