-- The loads that open reviews are about.
CREATE OR REPLACE VIEW loadgate.under_review AS
SELECT review_id, id AS load_id, slot_id, supersedes FROM loadgate.loads WHERE status = 'CORRECTION_PENDING'
UNION ALL
SELECT review.id, load.id, load.slot_id, '{}'
FROM loadgate.reviews review JOIN loadgate.loads load ON load.id = review.load_id WHERE review.state = 'OPEN';
