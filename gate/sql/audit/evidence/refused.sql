SELECT min(load_file_name) FROM loadgate.manifest
WHERE load_id IN (TABLE asked) AND loadgate.is_quarantined(status) GROUP BY arrival_id ORDER BY arrival_id
