-- Each file that was refused, under what has become of it.
SELECT CASE WHEN bool_or(key_status = 'WAIVED') THEN 'then read without the key, under a waiver'
            WHEN bool_or(NOT loadgate.is_quarantined(status)) THEN 'then read again' ELSE 'in no total' END,
       min(load_file_name)
FROM loadgate.manifest
WHERE arrival_id IN (SELECT arrival_id FROM loadgate.loads WHERE id IN (TABLE asked) AND loadgate.is_quarantined(status))
GROUP BY arrival_id ORDER BY 1, arrival_id
