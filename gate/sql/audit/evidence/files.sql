SELECT sha256, min(name) FROM reporting.manifest, LATERAL (
    SELECT file_sha256, load_file_name
    UNION ALL
    SELECT sha256, load_file_name || '.decrypted' FROM loadgate.decryptions WHERE arrival_id = manifest.arrival_id
) file (sha256, name)
WHERE load_id IN (TABLE asked) GROUP BY 1 ORDER BY 1
