SELECT is_elsewhere OR old.id = ANY (new.supersedes) AS "is_superseded!",
       old_file.file_sha256 = new_file.file_sha256 AS "has_same_bytes!",
       old.totals = new.totals AS "has_same_totals!",
       (old.vendor, old.batch) IS NOT DISTINCT FROM (new.vendor, new.batch) AS "has_same_vendor_and_batch!",
       old.id = ANY (new.same_as || new.same_as_together) OR new.id = ANY (old.same_as) AS "has_same_content!"
FROM loadgate.loads new
JOIN loadgate.displacements ON new_id = new.id
JOIN loadgate.loads old ON old.id = old_id
JOIN loadgate.arrivals new_file ON new_file.id = new.arrival_id
JOIN loadgate.arrivals old_file ON old_file.id = old.arrival_id
WHERE new.review_id = $1 AND loadgate.is_pending(new.status)
